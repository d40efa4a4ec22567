package rooms

import (
	"fmt"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
)

// Why a join or a question can fail. Their texts are promised, so clients may compare them too.
// An error of the game's own comes back as its text, and errors.Is still finds it.
var (
	ErrNoRoom      error = message.NoRoom      // "no such room"
	ErrFull        error = message.Full        // "the room is full"
	ErrLocked      error = message.Locked      // "the room is locked"
	ErrUnavailable error = message.Unavailable // "unavailable": it may work later
)

// The limits of what names a room or a player.
const (
	maxText   = 256 // bytes of a key, a player's id, or a label's name or value
	maxLabels = 16
)

// checkText never quotes the text, which may be a player's.
func checkText(what, text string) error {
	if len(text) > maxText || !storage.IsText(text) {
		return fmt.Errorf("%s must be text of at most %d bytes", what, maxText)
	}
	return nil
}

func checkName(what, name string) error {
	if name == "" {
		return fmt.Errorf("%s must not be empty", what)
	}
	return checkText(what, name)
}

func checkLabels(labels Labels) error {
	if len(labels) > maxLabels {
		return fmt.Errorf("a room has at most %d labels", maxLabels)
	}
	for name, value := range labels {
		if err := checkName("a label's name", name); err != nil {
			return err
		}
		if err := checkText("a label", value); err != nil {
			return err
		}
	}
	return nil
}
