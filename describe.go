package weft

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/variable"
)

func (f *Func[In, Out]) describe(in any) (*dispatch.Description, error) {
	if err := f.usable(); err != nil {
		return nil, err
	}
	typed, _ := in.(In) // which fails only for a nil interface
	return f.inner.Describe(typed)
}

func init() {
	bridge.Describe = func(function, in any) (*dispatch.Description, error) {
		f, ok := function.(interface {
			describe(in any) (*dispatch.Description, error)
		})
		if !ok {
			return nil, fault.New(ErrInvalid, "a %T is neither a *weft.Func nor a *weft.Model", function)
		}
		return f.describe(in)
	}
	bridge.Cell = func(v any) *variable.Cell { return v.(*Var).storage() }
}
