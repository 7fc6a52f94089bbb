package runner

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// Conversation calls a Model, and keeps some results as inputs of the next call. It is safe for concurrent use.
type Conversation[Tensor any] struct {
	model *Model[Tensor]
	pairs []pair
	turns *dispatch.Func[turn[Tensor], map[string]Tensor] // nil if the state cannot stay in place

	lock  *semaphore.Weighted // for the rest
	state []kept              // by pair; nil once it is closed
	told  bool                // the user has accepted that the state is copied
}

// NewConversation takes the name of an input for each of some results, or else finds the usual ones. It copies state, which is by input.
func (m *Model[Tensor]) NewConversation(feeds map[string]string, state map[string]Tensor) (_ *Conversation[Tensor], err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	pairs, err := pairsOf(m.Source, feeds)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(pairs, func(p pair) bool { return p.input.DType == array.String }); i >= 0 {
		return nil, fault.New(fault.ErrUnsupported, "a conversation cannot keep %q, which holds strings", pairs[i].input.Name)
	}
	c := &Conversation[Tensor]{model: m, pairs: pairs, turns: m.turns(pairs), lock: semaphore.NewWeighted(1), state: make([]kept, len(pairs))}
	for _, name := range slices.Sorted(maps.Keys(state)) {
		i := slices.IndexFunc(pairs, func(p pair) bool { return p.input.Name == name })
		if i < 0 {
			return nil, fault.New(fault.ErrInvalid, "%q is no input that the conversation keeps, as %q is", name, pairs[0].input.Name)
		}
		a := tree.Unwrap(state[name]).Array()
		if err := pairs[i].input.Accept(a.Type); err != nil {
			return nil, err
		}
		c.state[i] = keep(a.Clone())
	}
	return c, nil
}

// hold waits for the call under way. Unless it fails, the lock must be released.
func (c *Conversation[Tensor]) hold(ctx context.Context) error {
	if err := c.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	if c.state == nil {
		c.lock.Release(1)
		return fault.New(fault.ErrInvalid, "the conversation is closed")
	}
	return nil
}

// CallInto runs the model. The state changes only if that succeeds.
func (c *Conversation[Tensor]) CallInto(ctx context.Context, in map[string]Tensor, out *map[string]Tensor) (err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	if ctx == nil || out == nil {
		return fault.New(fault.ErrInvalid, "the context and the pointer to the result must not be nil")
	}
	if err := c.hold(ctx); err != nil {
		return err
	}
	defer c.lock.Release(1)
	state, err := c.started(in)
	if err != nil {
		return err
	}
	// Earlier results are reused by their places among all results.
	results, t := make(map[string]Tensor, len(*out)+len(state)), turn[Tensor]{Inputs: in}
	maps.Copy(results, *out)
	for i, p := range c.pairs {
		t.Outlines = append(t.Outlines, outlineOf[Tensor](p.input.DType, state[i].shape))
		results[p.result.Name] = t.Outlines[i]
	}
	plain := c.turns == nil || c.model.cut.Load() || slices.ContainsFunc(state, func(k kept) bool { return len(k.shape) == array.MaxRank })
	if !plain {
		err = c.callInPlace(ctx, state, t, &results)
	}
	if plain || c.model.turnsOutCut(err) {
		err = c.callPlainly(ctx, state, in, &results)
	}
	if err != nil {
		return err
	}
	for _, p := range c.pairs {
		delete(results, p.result.Name)
	}
	c.state, *out = state, results
	return nil
}

// started returns the state for a call. If that is the first, it is a copy, in which the call's inputs have shaped what was not given.
func (c *Conversation[Tensor]) started(in map[string]Tensor) ([]kept, error) {
	state := c.state
	if slices.ContainsFunc(state, func(k kept) bool { return k.room == nil }) {
		state = slices.Clone(state)
	}
	for i, p := range c.pairs {
		if _, given := in[p.input.Name]; given {
			return nil, fault.New(fault.ErrInvalid, "the conversation keeps the input %q, so a call must leave it out", p.input.Name)
		}
		if state[i].room == nil {
			a, err := start(p.input, c.model.Source.Inputs(), in)
			if err != nil {
				return nil, err
			}
			state[i] = keep(a)
		}
	}
	return state, nil
}

func (c *Conversation[Tensor]) callInPlace(ctx context.Context, state []kept, t turn[Tensor], results *map[string]Tensor) error {
	err := c.turns.CallWith(ctx, t, results, func(slots []variable.Slot) ([]*variable.Cell, error) {
		for _, slot := range slots {
			if slot.Captured != nil { // one of the model's own variables
				continue
			}
			if !slot.InPlace || slot.Outlived {
				if err := c.tellOfCopy(slot.Arg, state, "the model does more than add to it or change a part of it"); err != nil {
					return nil, err
				}
			}
			state[slot.Arg].moveTo(slot.Shape)
		}
		return ir.Each(state, func(k kept) *variable.Cell { return k.room }), nil
	})
	if err != nil {
		return err
	}
	for i, p := range c.pairs {
		if array.Count(state[i].shape) == 0 { // The first value may have been made in spare memory, which later calls do not need.
			state[i].room = variable.Holding(state[i].room.Held())
		}
		state[i].shape = tree.Unwrap((*results)[p.result.Name]).Type().Shape[1:]
	}
	return nil
}

// callPlainly passes the state as inputs, as a caller's own loop would.
func (c *Conversation[Tensor]) callPlainly(ctx context.Context, state []kept, in map[string]Tensor, results *map[string]Tensor) error {
	cause := "the model is compiled for each shape"
	if c.model.cut.Load() {
		cause = "the model is cut"
	}
	all := map[string]Tensor{}
	maps.Copy(all, in)
	for i, p := range c.pairs {
		if err := c.tellOfCopy(i, state, cause); err != nil {
			return err
		}
		state[i].moveTo(state[i].shape)
		all[p.input.Name] = tree.Wrap[Tensor](trace.Concrete(state[i].room.Held()))
	}
	if err := c.model.CallInto(ctx, all, results); err != nil {
		return err
	}
	next := make([]kept, len(state))
	for i, p := range c.pairs {
		present := tree.Unwrap((*results)[p.result.Name])
		if err := p.check(present.Type(), len(state[i].shape)); err != nil {
			return err
		}
		a := present.Array()
		if !present.IsResult() { // A model that is cut may return one of the caller's inputs.
			a = a.Clone()
		}
		next[i] = keep(a)
	}
	copy(state, next)
	return nil
}

// tellOfCopy reports, once, that calls copy one of the tensors, if that is large enough to matter. The user may refuse.
func (c *Conversation[Tensor]) tellOfCopy(i int, state []kept, why string) (err error) {
	defer trace.Guard("the function given to OnFallback", &err)
	input := c.pairs[i].input
	if c.told || array.Of(input.DType, state[i].shape...).Bytes() < variable.InPlaceBytes {
		return nil
	}
	cause := fault.New(fault.ErrUnsupported, "each call copies the state %q, as %s", input.Name, why)
	if handle := c.model.config.OnFallback; handle != nil {
		err = handle(cause)
	} else if !c.model.warned.Swap(true) {
		slog.Warn("weft: a conversation's state is not updated in place; weft.OnFallback silences or refuses this", "cause", cause)
	}
	c.told = err == nil
	return err
}

// State returns copies of the kept inputs, by name. Those that have no shape yet are absent.
func (c *Conversation[Tensor]) State() (state map[string]Tensor, err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	if err := c.hold(context.Background()); err != nil {
		return nil, err
	}
	defer c.lock.Release(1)
	state = map[string]Tensor{}
	for i, k := range c.state {
		if k.room != nil {
			state[c.pairs[i].input.Name] = tree.Wrap[Tensor](trace.Concrete(k.copyIn(k.shape)))
		}
	}
	return state, nil
}

// Close lets go of the state, once the call under way has ended.
func (c *Conversation[Tensor]) Close() {
	if c.hold(context.Background()) == nil {
		c.state = nil
		c.lock.Release(1)
	}
}
