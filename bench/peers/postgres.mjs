// Starts a PostgreSQL with its default settings, prints the URL of a database, and stops when its input ends.
const { startPostgres } = await import(`${import.meta.dirname}/../../test/support/services.mjs`); // which has no types

const postgres = await startPostgres({ args: [] });
console.log((await postgres.newDatabase()).url);
process.stdin.on("end", () => postgres.stop()).resume();
