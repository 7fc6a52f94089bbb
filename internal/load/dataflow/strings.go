package dataflow

import (
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/basic"
)

// pool holds the strings that a model's lowerings have met. Each has one handle, so that constants
// of strings are folded and compared as those of numbers are. No compiled program sees these handles.
type pool struct {
	mu      sync.Mutex
	table   text.Table
	handles map[string]int32
}

// intern gives a spelled-out array as handles, and any other as it is.
func (p *pool) intern(a *array.Array) *array.Array {
	if a.Strings == nil {
		return a
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.handles == nil {
		p.handles = map[string]int32{"": 0}
	}
	held := array.New(a.Type)
	handles := array.View[int32](held)
	for i, s := range a.Strings {
		var known bool
		if handles[i], known = p.handles[s]; !known {
			p.table.Add(handles[i:], a.Strings[i:i+1])
			p.handles[s] = handles[i]
		}
	}
	return held
}

// spell undoes intern.
func (p *pool) spell(a *array.Array) *array.Array {
	if a == nil || a.DType != array.String {
		return a
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.table.Spell(a)
}

// release turns the constants of strings in a finished function into steps, which give them the handles of each call.
func (p *pool) release(f *ir.Func) {
	for op := range f.Body.WithCallees() {
		if op.Kind == ir.Constant && ir.HasStrings(op.Results) && !allZero(op.Literal().Data) {
			op.Kind, op.Attr = ir.HostCall, ir.StringsHost(p.spell(op.Literal()))
		}
	}
}

func allZero(data []byte) bool {
	for _, b := range data {
		if b != 0 {
			return false
		}
	}
	return true
}

// Constant emits an array, which may be of spelled-out strings.
func (t *tracer) Constant(a *array.Array) *ir.Value {
	return t.Builder.Constant(t.model.strings.intern(a))
}

// Constant emits an array, which may be of spelled-out strings.
func (c *Context) Constant(a *array.Array) *ir.Value { return c.t.Constant(a) }

// EqualStrings compares strings, whose shapes broadcast.
func (c *Context) EqualStrings(x, y *ir.Value) *ir.Value {
	if x.DType != array.String || y.DType != array.String {
		c.Invalid("it compares %v with %v", x.DType, y.DType)
	}
	both := c.Lengths().Together(x, y)
	return c.Step(text.Must(basic.Equal{}), both, Like(array.Bool, both[0]))[0]
}

// describeStrings gives strings for a message. Those that depend on data are not shown.
func (t *tracer) describeStrings(x *ir.Value) string {
	if a := t.model.strings.spell(t.known(x)); a != nil {
		return pretty.Array(a, "%s")
	}
	return "(strings)"
}
