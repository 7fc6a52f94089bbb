package weft

import "github.com/weft/weft/internal/front/dispatch"

// WithDebug has a function or model run op by op, on the [Interpreter], to find two kinds of mistake.
//
// A call fails with [ErrAssertion] at the first op that makes a NaN or meets an index out of range,
// unless [Where] discards what comes of it. The error names the line, or the model's node, and the
// lane and the trip of a loop. NaNs among the inputs, constants and variables do not count.
//
// A function is also traced again on each call, which fails with [ErrInvalid] if a value that
// the function captures has changed.
func WithDebug() Option {
	return Option{name: "WithDebug", valid: true, configure: func(c *dispatch.Config) { c.Debug, c.Recheck = true, true }}
}
