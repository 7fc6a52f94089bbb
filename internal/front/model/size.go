package model

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
)

// CheckSize reports a tensor that is too large for a model. Memory alone would not
// refuse it: one that is never stored would only take hours to compute.
func CheckSize(t array.Type) *fault.Error {
	if err := t.Check(); err != nil {
		return err
	}
	if t.Bytes() > limit.ModelTensorBytes {
		return fault.New(fault.ErrLimit, "%v is larger than the limit of %d GiB for a model's tensor", t, limit.ModelTensorBytes>>30)
	}
	return nil
}
