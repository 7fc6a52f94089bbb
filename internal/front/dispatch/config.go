package dispatch

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/eager"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/device"
	"github.com/weft/weft/internal/run/panel"
)

// Config holds a Func's options.
type Config struct {
	Backend      compiler.Backend
	Device       device.Device // of the back end PJRT
	Threads      int
	CacheSize    int
	ScratchLimit int // in bytes, over all running calls; 0 for none
	// Static compiles for each shape, and cuts a model wherever a size depends on data.
	Static bool
	// Panels holds the packed weights of all programs. New makes one if it is nil.
	Panels *panel.Cache
	// Retrace says that tracing is cheap, so that programs need not keep their IR.
	Retrace bool
	// Debug is that of compiler.Options. Recheck traces on every call, to see that the program is the same.
	Debug, Recheck bool
	// OnFallback is told of each op that runs lane by lane, and may refuse it. Nil logs a warning.
	OnFallback func(cause error) error
	// Inspect, unless nil, is shown each function that is about to be compiled, with the parameters that it updates in place.
	// Its error ends the compilation.
	Inspect func(*ir.Func, []ir.Alias) error
	// Observe is that of compiler.Options.
	Observe func() compiler.Observer
}

// Option is the part of a weft.Option that other packages can make and read.
type Option struct {
	Name  string
	Valid bool
	// Configure is nil unless the option applies to functions and models.
	Configure func(*Config)
	// Loading is nil unless it applies to a loader, which takes the option out and knows the type of this.
	Loading any
}

// Check returns the error for an option whose value is out of range, or that does not apply where it is given.
func (o Option) Check(applies bool) error {
	name := "the option " + o.Name
	if o.Name == "" {
		name = "a zero Option"
	}
	switch {
	case !o.Valid:
		return fault.New(fault.ErrInvalid, "the value of %v is out of range", name)
	case !applies:
		return fault.New(fault.ErrInvalid, "%v does not apply here", name)
	default:
		return nil
	}
}

// Configure applies options to the defaults.
func Configure(options []Option) (Config, error) {
	config := Config{CacheSize: 64}
	for _, o := range options {
		if err := o.Check(o.Configure != nil); err != nil {
			return Config{}, err
		}
		o.Configure(&config)
	}
	return config, nil
}

// KeepsLengthsOpen reports whether one program is to serve many lengths. Only native code gains from that.
func (c Config) KeepsLengthsOpen() bool {
	return !c.Static && !c.Debug && (c.Backend == compiler.Native || c.Backend == compiler.Default && compiler.NativeUnavailable() == nil)
}

// captured gives the options for the ops that a function applies to concrete values.
func (c Config) captured() eager.Options {
	return eager.Options{Interpret: c.Debug || c.Backend == compiler.Interpreter, Threads: c.Threads}
}
