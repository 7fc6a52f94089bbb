package stablehlo

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// opener is the source of a module with symbolic dimensions.
type opener struct {
	*model.Pure
	module *translate.Module
}

// LowerOpen implements model.Opener. The function has a derivative only if no input is open, so a transform must pin them.
func (o *opener) LowerOpen(inputs []model.Input, table *open.Table, _ bool) (w *model.Whole, err error) {
	if slices.ContainsFunc(inputs, func(input model.Input) bool { return !open.AllConst(input.Dims) }) {
		if w, err = o.buildOpen(inputs, table); !errors.Is(err, fault.ErrInternal) {
			return w, err
		}
		// The rules for open lengths read an op's attributes before the IR checks them. So this may be the module's fault.
		_, malformed := o.Specialize(ir.Each(inputs, func(input model.Input) array.Type {
			return array.Of(input.DType, ir.Each(input.Dims, table.Present)...)
		}))
		return nil, cmp.Or(malformed, err)
	}
	if w, err = o.Lower(inputs); err == nil {
		w.Shapes = ir.Each(w.Body.Results, func(y *ir.Value) []open.Size { return open.Consts(y.Shape...) })
	}
	return w, err
}

func (o *opener) buildOpen(inputs []model.Input, table *open.Table) (_ *model.Whole, err error) {
	defer fault.Catch(&err)
	return o.module.BuildOpen(inputs, table), nil
}

// Thaw implements model.Source.
func (o *opener) Thaw(names []string) (model.Source, error) {
	if _, err := o.Pure.Thaw(names); err != nil {
		return nil, err
	}
	return o, nil
}
