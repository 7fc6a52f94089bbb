package dispatch

import (
	"slices"

	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// Description is what Trace gives, with what it takes to call that from outside.
type Description struct {
	*ir.Func
	Args, Results []string // the paths of the tensors in their trees
	Used, Written []*variable.Cell
	Paths         map[*variable.Cell]string // of the variables among the arguments
	OnFallback    func(cause error) error
}

// Describe traces the function for arguments like in.
func (f *Func[In, Out]) Describe(in In) (_ *Description, err error) {
	defer report("Build", &err)
	p, err := f.trace(in, nil, nil)
	if err != nil {
		return nil, err
	}
	vars := tree.Flatten(in).Vars
	if fixed := slices.DeleteFunc(ir.Axes(len(vars)), func(i int) bool { return !p.captured[vars[i].Cell] }); len(fixed) > 0 {
		if p, err = f.trace(in, fixed, nil); err != nil { // as in find
			return nil, err
		}
	}
	d := &Description{Func: p.traced, Paths: map[*variable.Cell]string{}, OnFallback: f.config.OnFallback}
	if d.OnFallback == nil {
		d.OnFallback = warn
	}
	d.Args, d.Results = tensorPaths(in), tensorPaths(p.like)
	for _, note := range tree.Describe(in) {
		if note.Var != nil {
			d.Paths[note.Var.Cell] = note.Path
		}
	}
	for _, slot := range p.slots {
		cell := slot.Captured
		if cell == nil {
			cell = vars[slot.Arg].Cell
		}
		d.Used = append(d.Used, cell)
		if slot.Written {
			d.Written = append(d.Written, cell)
		}
	}
	return d, nil
}

func tensorPaths[T any](t T) (paths []string) {
	for _, note := range tree.Describe(t) {
		if note.Tensor != nil {
			paths = append(paths, note.Path)
		}
	}
	return paths
}
