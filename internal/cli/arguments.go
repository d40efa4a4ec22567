package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/settings"
)

// flagLike matches a word that is meant as a flag, or is the "--" that ends them.
var flagLike = regexp.MustCompile(`^(--[a-zA-Z][\w-]*(=|$)|--$|-h$)`)

// attachValues turns "--grace -1s" into "--grace=-1s". So a value that starts with a dash, as a PEM key does, is not taken for a flag.
func attachValues(args []string) (attached []string) {
	for i, arg := range args {
		followsFlag := i > 0 && flagLike.MatchString(args[i-1]) && !strings.Contains(args[i-1], "=") && !slices.Contains(args[:i], "--")
		if followsFlag && strings.HasPrefix(arg, "-") && !flagLike.MatchString(arg) {
			attached[len(attached)-1] += "=" + arg
		} else {
			attached = append(attached, arg)
		}
	}
	return attached
}

// maskSecrets hides all from a secret's flag to the next flag, since a shell splits a secret that lacks its quotes.
func maskSecrets(args []string) []string {
	masked, inSecret := slices.Clone(args), false
	for i, arg := range args {
		if flagLike.MatchString(arg) {
			flag, _, hasValue := strings.Cut(arg, "=")
			if inSecret = settings.IsSecret(flag); inSecret && hasValue {
				masked[i] = flag + "=***"
			}
		} else if inSecret {
			masked[i] = "***"
		}
	}
	return masked
}
