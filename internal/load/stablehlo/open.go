package stablehlo

import (
	"slices"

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
	defer fault.Catch(&err)
	if slices.ContainsFunc(inputs, func(input model.Input) bool { return !open.AllConst(input.Dims) }) {
		return o.module.BuildOpen(inputs, table), nil
	}
	if w, err = o.Lower(inputs); err == nil {
		w.Shapes = ir.Each(w.Body.Results, func(y *ir.Value) []open.Size { return open.Consts(y.Shape...) })
	}
	return w, err
}

// Thaw implements model.Source.
func (o *opener) Thaw(names []string) (model.Source, error) {
	if _, err := o.Pure.Thaw(names); err != nil {
		return nil, err
	}
	return o, nil
}
