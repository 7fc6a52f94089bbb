package bridge

import (
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/variable"
)

var (
	// Describe traces a *weft.Func[In, Out] for arguments like in, which is an In.
	Describe func(function, in any) (*dispatch.Description, error)

	// Cell returns the storage of a *weft.Var.
	Cell func(v any) *variable.Cell
)
