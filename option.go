package weft

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/dispatch"
)

// Backend is a way to run compiled programs.
type Backend uint8

// The back ends. The default is Native where it exists, and otherwise Interpreter.
const (
	Native      = Backend(compiler.Native)      // generated machine code
	Interpreter = Backend(compiler.Interpreter) // slow, but on every platform
	PJRT        = Backend(compiler.PJRT)        // a plugin's device, which an option of package pjrt chooses
)

// String is "native", "interp" or "pjrt".
func (b Backend) String() string {
	if b != Native && b != Interpreter && b != PJRT {
		return "unknown"
	}
	return compiler.Backend(b).String()
}

// Option adjusts a compiled function, a loaded model or a transform. An option that
// does not apply where it is given is an error.
type Option struct {
	name      string
	valid     bool
	configure func(*dispatch.Config) // if it applies to functions and models
	derive    func(*derivation)      // if it applies to derivatives
	mapping   func(*mapping)         // if it applies to maps
	sharding  func(*sharding)        // if it applies to replication
	loading   any                    // if it applies to a loader, which takes it out
}

func init() {
	bridge.LoaderOption = func(name string, setting any) any { return Option{name: name, valid: true, loading: setting} }
	bridge.LoaderSetting = func(option any) any { return option.(Option).loading }
}

// WithBackend chooses the back end of a function or model. If it cannot run the program, calls fail.
func WithBackend(b Backend) Option {
	return Option{name: "WithBackend", valid: b == Native || b == Interpreter, configure: func(c *dispatch.Config) { c.Backend = compiler.Backend(b) }}
}

// WithThreads limits the threads that one call of a function or model uses. The default, 0, is all cores.
func WithThreads(n int) Option {
	return Option{name: "WithThreads", valid: n >= 0, configure: func(c *dispatch.Config) { c.Threads = n }}
}

// WithCacheSize limits how many compiled programs, one for each signature, a function
// or model keeps. The one used longest ago goes first. The default is 64.
func WithCacheSize(n int) Option {
	return Option{name: "WithCacheSize", valid: n > 0, configure: func(c *dispatch.Config) { c.CacheSize = n }}
}

// WithScratchLimit limits the bytes of scratch memory that all running calls of a
// function or model hold together. Further calls wait; one that could never fit fails with [ErrLimit].
// A host function that calls the function again may so wait until its context ends.
func WithScratchLimit(bytes int) Option {
	return Option{name: "WithScratchLimit", valid: bytes > 0, configure: func(c *dispatch.Config) { c.ScratchLimit = bytes }}
}

func configure(options []Option) (dispatch.Config, error) {
	config := dispatch.Config{CacheSize: 64}
	for _, o := range options {
		if !o.valid {
			return dispatch.Config{}, fault.New(ErrInvalid, "the value of %v is out of range", o.describe())
		}
		if o.configure == nil {
			return dispatch.Config{}, fault.New(ErrInvalid, "%v does not apply here", o.describe())
		}
		o.configure(&config)
	}
	return config, nil
}

func (o Option) describe() string {
	if o.name == "" {
		return "a zero Option"
	}
	return "the option " + o.name
}

func refuse(options []Option) {
	if len(options) > 0 {
		invalid("%v does not apply here", options[0].describe())
	}
}
