package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

const variablePrefix = "TILEWIRE_"

// notOurs matches the NAME=value pairs that have the prefix and are no settings: those of
// tilewire's own tests, and those that Kubernetes adds for a service named tilewire or tilewire-….
var notOurs = regexp.MustCompile(`^TILEWIRE_(BINARY=|TEST_)|^\w*_(SERVICE_(HOST=|PORT)|PORT_\d+_(TCP|UDP|SCTP)|PORT=(tcp|udp|sctp)://)`)

// Sources are where settings come from. A flag wins over a variable, and that over the file.
type Sources struct {
	Flags       *kong.Context // a parsed command line; its flags count by their names
	Environment []string      // as from os.Environ
	Game        string        // if not empty, the game folder, whatever the rest say
	BuiltIn     fs.FS         // the game that runs when no folder is named
	Command     []string      // of a hosted game, whose folder is the working directory
	RoomTypes   bool          // the program has its own
}

// Load reads the settings. The error joins every fault, each with its source, and
// the settings beside it hold all that could be read.
func (from Sources) Load() (*Serve, error) {
	s := &Serve{RoomTypes: from.RoomTypes}
	all := declare(s)
	if s.Command = from.Command; s.Hosted() {
		from.BuiltIn = os.DirFS(".")
	}
	overFile := func() error {
		err := errors.Join(all.readVariables(from.Environment), all.readFlags(from.Flags))
		s.Game = cmp.Or(from.Game, s.Game)
		return err
	}
	_ = overFile() // these say where the file is; their faults come again below
	var inFile error
	if f, found := locateFile(s, from.BuiltIn); found {
		inFile = all.readFile(f)
	}
	return s, errors.Join(inFile, overFile(), s.fillPort(from.Environment))
}

// fillPort completes a --listen that ends in :$PORT. An image has no shell to do that, and its platform chooses the port.
func (s *Serve) fillPort(environment []string) error {
	host, wanted := strings.CutSuffix(s.Listen, ":$PORT")
	if !wanted {
		return nil
	}
	port := "3000"
	for _, pair := range environment {
		if text, ok := strings.CutPrefix(pair, "PORT="); ok {
			port = cmp.Or(strings.TrimSpace(text), port)
		}
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("PORT must be a whole number from 0 to 65535, not %q", port)
	}
	s.Listen = host + ":" + port
	return nil
}

func (all declarations) readFlags(line *kong.Context) (faults error) {
	for _, step := range line.Path {
		if step.Flag == nil {
			continue
		}
		if s, ok := all.find(step.Flag.Name); ok {
			if err := s.set(step.Flag.Target); err != nil {
				faults = errors.Join(faults, fmt.Errorf("--%s %w", s.Name, err))
			}
		}
	}
	return faults
}

// WithoutSettings returns an environment without tilewire's variables, some of which are secret.
func WithoutSettings(environment []string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), variablePrefix) })
}

// readVariables takes an empty variable as not set, since that is what a template leaves of one.
func (all declarations) readVariables(environment []string) (faults error) {
	for _, pair := range environment {
		variable, text, _ := strings.Cut(pair, "=")
		name, ours := strings.CutPrefix(strings.ToUpper(variable), variablePrefix)
		if !ours || text == "" || notOurs.MatchString(pair) {
			continue
		}
		if s, ok := all.find(name); !ok {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", variable, all.unknown(name, setting.variable)))
		} else if err := s.setText(strings.TrimSuffix(text, "\r")); err != nil { // of an env file with CRLF
			faults = errors.Join(faults, fmt.Errorf("%s %w", variable, err))
		}
	}
	return faults
}
