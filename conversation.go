package weft

import (
	"context"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/runner"
)

// Conversation is a series of calls of a [Model], in which some results of each call are inputs of the next,
// as a decoder's keys and values are. It keeps that state with room to grow, and calls update it in place.
// Where they must copy it instead, that is reported as [OnFallback] says.
//
// The conversations of a model share its weights and programs, and run concurrently. Calls of one conversation take turns.
type Conversation struct{ inner *runner.Conversation[Tensor] }

// NewConversation starts a conversation. feeds has, by the name of each result to keep, the name of the input that it becomes.
// If it is empty, each result whose name starts with "present" feeds the input that has "past_key_values" or "past" there instead.
//
// state has first values for any of those inputs, and is copied. The others start with their defaults, or else empty:
// an open dimension has the length that the first call's inputs have under the same name, such as the batch, and otherwise 0.
func (m *Model) NewConversation(feeds map[string]string, state map[string]Tensor) (*Conversation, error) {
	r, err := m.runner()
	if err != nil {
		return nil, err
	}
	inner, err := r.NewConversation(feeds, state)
	if err != nil {
		return nil, err
	}
	return &Conversation{inner}, nil
}

func (c *Conversation) check() error {
	if c == nil || c.inner == nil {
		return fault.New(fault.ErrInvalid, "the Conversation is nil or zero: get it from Model.NewConversation")
	}
	return nil
}

// Call runs the model, without the inputs and results that the conversation keeps.
// A call that fails or is cancelled leaves the state as it was.
func (c *Conversation) Call(ctx context.Context, in map[string]Tensor) (map[string]Tensor, error) {
	var out map[string]Tensor
	err := c.CallInto(ctx, in, &out)
	return out, err
}

// CallInto is Call that reuses the memory of earlier results, as [Model.CallInto] does.
func (c *Conversation) CallInto(ctx context.Context, in map[string]Tensor, out *map[string]Tensor) error {
	if err := c.check(); err != nil {
		return err
	}
	return c.inner.CallInto(ctx, in, out)
}

// State returns a copy of the state, by the names of the inputs. Pass it to [Model.NewConversation] to fork or resume the conversation.
// Until a call has succeeded, it has only the tensors that the conversation was given.
func (c *Conversation) State() (map[string]Tensor, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return c.inner.State()
}

// Close lets go of the state, once a running call has ended. Later calls fail. The model stays open.
func (c *Conversation) Close() {
	if c.check() == nil {
		c.inner.Close()
	}
}
