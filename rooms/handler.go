package rooms

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

var (
	ackType   = reflect.TypeFor[Ack]()
	errorType = reflect.TypeFor[error]()
)

// handler is a function of some fixed parameters, then the arguments of an event, and perhaps an Ack.
type handler struct {
	name     string
	fn       reflect.Value
	fixed    int // parameters
	takesAck bool
}

func newHandler(name string, fn any, fixed ...reflect.Type) (*handler, error) {
	h := &handler{name: name, fn: reflect.ValueOf(fn), fixed: len(fixed)}
	var in, out []reflect.Type
	if h.fn.Kind() == reflect.Func && !h.fn.IsNil() {
		in, out = slices.Collect(h.fn.Type().Ins()), slices.Collect(h.fn.Type().Outs())
	}
	if len(in) < len(fixed) || !slices.Equal(in[:len(fixed)], fixed) || len(out) > 0 && !slices.Equal(out, []reflect.Type{errorType}) {
		want := strings.ReplaceAll(strings.Trim(fmt.Sprint(fixed), "[]"), " ", ", ")
		return nil, fmt.Errorf("this is a %T, and must be a func(%s, …) that returns an error or nothing", fn, want)
	}
	arguments := in[len(fixed):]
	if last := len(arguments) - 1; last >= 0 && arguments[last] == ackType {
		h.takesAck, arguments = true, arguments[:last]
	}
	for _, t := range arguments {
		switch {
		case t == ackType:
			return nil, errors.New("an Ack must be the last parameter")
		case t == reflect.TypeFor[*Player]():
			return nil, errors.New("a player cannot be an argument: pass its id")
		}
	}
	return h, values.CheckParams(h.fn.Type(), len(fixed))
}

func newEventHandler(event string, fn any, fixed ...reflect.Type) (*handler, error) {
	if slices.Contains([]string{"connect", "connection", "disconnect", "disconnecting"}, event) {
		return nil, errors.New("a client does not send that event: see Game.OnConnection, and a Type's Drop and Leave")
	}
	return newHandler(event, fn, fixed...)
}

// call decodes the arguments after the fixed parameters, and returns the handler's error. It asks for an Ack only if it takes one.
func (h *handler) call(fixed []reflect.Value, args wire.List, attachments [][]byte, ack func() Ack) error {
	in, err := h.decode(fixed, args, attachments)
	if err != nil {
		return &misfit{err}
	}
	if h.takesAck {
		in = append(in, reflect.ValueOf(ack()))
	}
	if out := h.fn.Call(in); len(out) > 0 {
		err, _ = out[0].Interface().(error)
	}
	return err
}

func (h *handler) decode(in []reflect.Value, args wire.List, attachments [][]byte) ([]reflect.Value, error) {
	t := h.fn.Type()
	end := t.NumIn()
	if h.takesAck {
		end--
	}
	return values.Params(in, t, h.fixed, end, args, attachments)
}

// misfit is arguments that a handler's parameters cannot take. The cause names Go types, so only the log has it.
type misfit struct{ cause error }

func (*misfit) Error() string { return string(message.Misfit) }
