package aot

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/variable"
)

// OfModel returns a program with no sizes yet. Its arguments are the inputs that
// are given, or have no default, and its results are all the outputs.
func OfModel(inputs, outputs []model.Port, given func(name string) bool) *Program {
	p := new(Program)
	for i, port := range inputs {
		if port.Default == nil || given(port.Name) {
			p.Args = append(p.Args, Choice{Name{Text: port.Name}, i, port.Labels.Text})
		}
	}
	for i, port := range outputs {
		p.Results = append(p.Results, Choice{Name{Text: port.Name}, i, port.Labels.Text})
	}
	return p
}

// AddWhole is Add for a model with those inputs.
func (p *Program) AddWhole(w *model.Whole, inputs []model.Port) {
	p.addWhole(Size{Func: w.Func}, w, inputs)
}

func (p *Program) addWhole(s Size, w *model.Whole, inputs []model.Port) {
	s.Fixed = map[int]*array.Array{}
	for i, port := range inputs {
		s.Fixed[i] = port.Default
	}
	cells := func(variables []*model.Variable) (list []*variable.Cell) {
		for _, v := range variables {
			list = append(list, v.Cell())
		}
		return list
	}
	used := cells(w.Used)
	p.Add(s, used, cells(w.Written), func(c *variable.Cell) Name { return Name{Text: w.Used[slices.Index(used, c)].Name} })
}

// Explain rewords the error for a model whose shapes depend on data, and returns any other as it is.
func Explain(err error) error {
	cut, isCut := errors.AsType[*model.NeedsCut](err)
	located, isFault := errors.AsType[*fault.Error](err)
	if !isCut || !isFault {
		return err
	}
	return &fault.Error{Kind: cut, Pos: located.Pos, Op: located.Op, Message: "cannot be compiled ahead of time: " + cut.Cause}
}

func asFault(err error) *fault.Error {
	if failure, isFault := errors.AsType[*fault.Error](err); isFault {
		return failure
	}
	return &fault.Error{Kind: err, Message: err.Error()}
}
