package dataflow

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

func (t *tracer) load(v *model.Variable) Value {
	if i, mutable := t.model.index[v]; mutable {
		return t.vars[i]
	}
	if v.Written || v.Local {
		fault.Raise(fault.ErrInternal, "internal error: the program does not list the variable %q", v.Name)
	}
	if v.Initial == nil {
		return nil
	}
	return t.stored(v.Initial)
}

// Load returns what a variable holds, which is nil before the first Store.
func (c *Context) Load(v *model.Variable) Value {
	return c.Once(func() []Value { return []Value{c.t.load(v)} })[0]
}

// Store is Write for a Local variable, whose type may change.
func (c *Context) Store(v *model.Variable, value Value) {
	c.Once(func() []Value {
		i, mutable := c.t.model.index[v]
		if !mutable {
			c.Unsupported("it writes the variable %q, which was taken for a constant", v.Name)
		}
		c.t.vars[i] = value
		return nil
	})
}

// Read returns the value that a variable has at this point of the program.
func (c *Context) Read(v *model.Variable) *ir.Value {
	x, initialized := c.Load(v).(*ir.Value)
	if !initialized {
		c.Invalid("the variable %q is not initialised", v.Name)
	}
	return x
}

// Write gives a variable a value from this point of the program on.
func (c *Context) Write(v *model.Variable, x *ir.Value) {
	if old, initialized := c.Load(v).(*ir.Value); initialized && !v.Local && !old.Equal(x.Type) {
		c.Invalid("the variable %q holds %v, and cannot change to %v", v.Name, old.Type, x.Type)
	}
	c.Store(v, x)
}

// Initialized reports whether a variable has a value.
func (c *Context) Initialized(v *model.Variable) bool {
	initialized := c.Load(v) != nil
	if !initialized && v.Written && c.t.whole { // One program cannot serve both before the first write and after.
		panic(&demand{cut: c.cut("it asks whether a variable is initialised")})
	}
	return initialized
}
