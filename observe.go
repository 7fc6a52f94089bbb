package weft

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/load/dataflow"
)

func (f *Func[In, Out]) observed(observe func() compiler.Observer) (any, error) {
	copied, _, err := f.observedCopy(observe)
	return copied, err
}

func (f *Func[In, Out]) observedCopy(observe func() compiler.Observer) (*Func[In, Out], dispatch.Config, error) {
	if err := f.usable(); err != nil {
		return nil, dispatch.Config{}, err
	}
	inner, config := f.inner.Observed(observe)
	return &Func[In, Out]{inner: inner}, config, nil
}

func (m *Model) observed(observe func() compiler.Observer) (any, error) {
	fn, config, err := m.function().observedCopy(observe)
	if err != nil {
		return nil, err
	}
	copied := &Model{fn: fn, source: m.source, vars: m.vars}
	if staged, isStaged := m.source.(*dataflow.Model); isStaged {
		copied.prepareCuts(staged, config)
	}
	return copied, nil
}

func init() {
	bridge.Observed = func(function any, observe func() compiler.Observer) (any, error) {
		f, ok := function.(interface {
			observed(func() compiler.Observer) (any, error)
		})
		if !ok {
			return nil, fault.New(ErrInvalid, "a %T is neither a *weft.Func nor a *weft.Model", function)
		}
		return f.observed(observe)
	}
}
