package values

import (
	"fmt"

	"github.com/tilewire/tilewire/internal/wire"
)

// clientAttachments is the most that recent 4.x clients take in one message.
const clientAttachments = 10

// CheckEvent says why a recent 4.x client would hang up on an event, or returns nil.
// Clients on Engine.IO 3 take any.
func CheckEvent(list []byte, attachments int) error {
	switch name, _ := wire.CutEvent(list); string(name) {
	case "connect", "connect_error", "disconnect", "disconnecting", "newListener", "removeListener":
		return fmt.Errorf("the name %q is reserved, and recent 4.x clients hang up on it", string(name))
	}
	return CheckAttachments(attachments)
}

// CheckAttachments is the part of [CheckEvent] that holds for an acknowledgement too.
func CheckAttachments(count int) error {
	if count > clientAttachments {
		return errAttachments
	}
	return nil
}

var errAttachments = fmt.Errorf("it has over %d attachments, and recent 4.x clients hang up on that: join the []byte values", clientAttachments)
