package bridge

import "github.com/weft/weft/internal/compiler"

// Observed returns a copy of a *weft.Func[In, Out] or a *weft.Model, of the same type and with the
// same variables, whose compilations are observed. The caller must close it.
var Observed func(function any, observe func() compiler.Observer) (any, error)
