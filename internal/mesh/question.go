package mesh

import "context"

func (n *remoteNode) ask(id uint64, question []byte, answer chan<- []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.questions[id] = answer
	n.outbox.add(recordQuestion, n.outbox.fields().number(id).bytes(question))
	n.outbox.flush()
}

// takeQuestion returns where an answer goes, once, or nil.
func (n *remoteNode) takeQuestion(id uint64) chan<- []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	answer := n.questions[id]
	delete(n.questions, id)
	return answer
}

func (n *remoteNode) receiveQuestion(ctx context.Context, r *reader) {
	id, question := r.number(), r.bytes()
	if r.broken {
		return
	}
	n.answering.Go(func() {
		answer := n.Answer(ctx, question)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.outbox.add(recordAnswer, writer{}.number(id).bytes(answer))
		n.outbox.flush()
	})
}

func (n *remoteNode) receiveAnswer(r *reader) {
	if id, answer := r.number(), r.bytes(); !r.broken {
		if asker := n.takeQuestion(id); asker != nil {
			asker <- answer
		}
	}
}
