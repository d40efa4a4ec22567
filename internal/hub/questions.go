package hub

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// request is what one node asks of another: for its protocol, to have a room read its letters, or else an operator's question.
type request struct {
	Protocol bool             `json:"protocol,omitempty"`
	Knock    *storage.RoomID  `json:"knock,omitempty"`
	Question inspect.Question `json:"question"`
}

// Ask puts an operator's question to a node, which may be this one.
func (h *Hub) Ask(ctx context.Context, node string, q inspect.Question) (answer inspect.Answer, err error) {
	switch {
	case node == h.config.Store.Node():
		return h.answer(ctx, q), nil
	case h.mesh == nil:
		return answer, fmt.Errorf("there is no node %q", node)
	}
	reply, err := h.askNode(ctx, node, request{Question: q})
	if err == nil {
		err = json.Unmarshal(reply, &answer)
	}
	return answer, err
}

func (h *Hub) askNode(ctx context.Context, node string, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*runner.AnswerWithin)
	defer cancel()
	question, _ := json.Marshal(r) // it holds nothing that can fail
	return h.mesh.Ask(ctx, node, question)
}

// answerNode gives an empty reply, which the asker cannot read, to a request that it cannot.
func (h *Hub) answerNode(ctx context.Context, question []byte) []byte {
	var r request
	switch {
	case json.Unmarshal(question, &r) != nil:
		return nil
	case r.Protocol:
		return h.front.Description()
	case r.Knock != nil:
		h.runner.Knock(*r.Knock)
		return nil
	}
	reply, _ := json.Marshal(h.answer(ctx, r.Question)) // it holds nothing that can fail
	return reply
}

func (h *Hub) answer(ctx context.Context, q inspect.Question) inspect.Answer {
	var answer inspect.Answer
	if !q.HealthOnly {
		answer = h.runner.Answer(ctx, q)
	}
	answer.Health = h.health()
	h.front.Report(&answer)
	return answer
}

func (h *Hub) health() inspect.Health {
	standing := h.config.Member.Standing()
	return inspect.Health{
		DatabaseFailing: h.config.Retrier.Failing() || standing == cluster.CutFromDatabase,
		BusFailing:      !h.config.Member.Reachable(),
		CutOff:          standing >= cluster.CutFromBus,
		UnsavedRooms:    h.runner.Unsaved(),
		BrokenRooms:     h.runner.Broken(),
	}
}
