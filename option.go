package weft

import (
	"slices"

	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/opaque"
)

// Option adjusts a compiled function, a loaded model or a transform. An option that
// does not apply where it is given is an error.
type Option struct {
	box[dispatch.Option]
	derive   func(*derivation) // if it applies to derivatives
	mapping  func(*mapping)    // if it applies to maps
	sharding func(*sharding)   // if it applies to replication
	scanning func(*scanning)   // if it applies to Scan
	solving  func(*solving)    // if it applies to solvers
	opening  *openAxis         // if it opens an axis of a function's argument
}

func (o Option) common() dispatch.Option { return opaque.Contents(o.box) }

// named is the common part of an option for a transform.
func named(name string, valid bool) box[dispatch.Option] {
	return opaque.Of(dispatch.Option{Name: name, Valid: valid})
}

// configuring is an option for functions and models.
func configuring(name string, valid bool, configure func(*dispatch.Config)) Option {
	return Option{box: opaque.Of(dispatch.Option{Name: name, Valid: valid, Configure: configure})}
}

// require raises a fault unless the option is valid and applies.
func (o Option) require(applies bool) {
	if err := o.common().Check(applies); err != nil {
		panic(err)
	}
}

// WithBackend chooses the back end of a function or model. If it cannot run the program, calls fail.
func WithBackend(b Backend) Option {
	return configuring("WithBackend", b == Native || b == Interpreter, func(c *dispatch.Config) { c.Backend = compiler.Backend(b) })
}

// WithThreads limits the threads that one call of a function or model uses. The default, 0, is all cores.
func WithThreads(n int) Option {
	return configuring("WithThreads", n >= 0, func(c *dispatch.Config) { c.Threads = n })
}

// WithCacheSize limits how many compiled programs, one for each signature, a function
// or model keeps. The one used longest ago goes first. The default is 64.
func WithCacheSize(n int) Option {
	return configuring("WithCacheSize", n > 0, func(c *dispatch.Config) { c.CacheSize = n })
}

// WithScratchLimit limits the bytes of scratch memory that all running calls of a
// function or model hold together. Further calls wait; one that could never fit fails with [ErrLimit].
// A host function that calls the function again may so wait until its context ends.
func WithScratchLimit(bytes int) Option {
	return configuring("WithScratchLimit", bytes > 0, func(c *dispatch.Config) { c.ScratchLimit = bytes })
}

// WithStaticShapes has a function or model compiled anew for each shape of its inputs, and a model cut wherever a size depends on data.
// Without it, one program serves all lengths of an open dimension up to a bound.
func WithStaticShapes() Option {
	return configuring("WithStaticShapes", true, func(c *dispatch.Config) { c.Static = true })
}

// WithResults loads only the named results of a model. What only the others need is neither run nor refused,
// and an input that only they need becomes optional.
func WithResults(names ...string) Option {
	return Option{box: opaque.Of(dispatch.Option{Name: "WithResults", Valid: len(names) > 0, Loading: model.Results(slices.Clone(names))})}
}

// refuse is for a function that takes no options yet.
func refuse(options []Option) {
	for _, o := range options {
		o.require(false)
	}
}

// WithDebug has a function or model run op by op, on the [Interpreter], to find two kinds of mistake.
//
// A call fails with [ErrAssertion] at the first op that makes a NaN or meets an index out of range,
// unless [Where] discards what comes of it. The error names the line, or the model's node, and the
// lane and the trip of a loop. NaNs among the inputs, constants and variables do not count.
//
// A function is also traced again on each call, which fails with [ErrInvalid] if a value that
// the function captures has changed.
func WithDebug() Option {
	return configuring("WithDebug", true, func(c *dispatch.Config) { c.Debug, c.Recheck = true, true })
}
