package bridge

import (
	"reflect"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/opaque"
	"github.com/weft/weft/internal/front/runner"
	"github.com/weft/weft/internal/ir"
)

// Named holds a model's inputs or its results.
type Named = map[string]weft.Tensor

// NewModel returns the model that runs source.
func NewModel(source model.Source, options ...weft.Option) (*weft.Model, error) {
	config, err := Config(options...)
	if err != nil {
		return nil, err
	}
	m := new(weft.Model)
	*opaque.Open(m) = runner.New[weft.Tensor](source, config)
	return m, nil
}

// Runner returns what runs a model.
func Runner(m *weft.Model) (*runner.Model[weft.Tensor], error) {
	return within[Named, *runner.Model[weft.Tensor]](m)
}

// Callable returns what runs f, a *weft.Func or a *weft.Model.
func Callable[In, Out any](f any) (dispatch.Callable[In, Out], error) {
	return within[In, dispatch.Callable[In, Out]](f)
}

// Trace returns the IR of f, a *weft.Func or a *weft.Model, for arguments like in.
func Trace[In any](f any, in In) (*ir.Func, error) {
	traceable, err := within[In, dispatch.Traceable[In]](f)
	if err != nil {
		return nil, err
	}
	return traceable.Trace(in)
}

// Describe traces f, a *weft.Func, for arguments like in.
func Describe[In any](f any, in In) (*dispatch.Description, error) {
	describer, err := within[In, interface {
		Describe(In) (*dispatch.Description, error)
	}](f)
	if err != nil {
		return nil, err
	}
	return describer.Describe(in)
}

// within returns what a function or a model holds, or else the reason why it cannot be used.
func within[In, Inner any](f any) (inner Inner, _ error) {
	holder, isOurs := f.(opaque.Holder[dispatch.Traceable[In]])
	if !isOurs {
		return inner, fault.New(fault.ErrInvalid, "a %T is neither a *weft.Func nor a *weft.Model", f)
	}
	var held dispatch.Traceable[In]
	if v := reflect.ValueOf(f); v.Kind() != reflect.Pointer || !v.IsNil() {
		held = *opaque.Open(holder)
	}
	_, isModel := f.(*weft.Model)
	return dispatch.Usable[Inner](held, isModel)
}
