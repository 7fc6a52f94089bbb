// Package onnxops has the kernels of ONNX's ops on strings. Where the specification is silent, they do as ONNX Runtime does.
package onnxops

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Format]("onnx.Format")
	text.Register[Parse]("onnx.Parse")
}

func invalid(format string, args ...any) error { return fault.New(fault.ErrInvalid, format, args...) }

// Format is a Cast of real numbers or bools to strings.
type Format struct{}

// IsElementwise implements text.Elementwise.
func (Format) IsElementwise() bool { return true }

// Kernel implements text.Op.
func (Format) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		texts := make([]string, in[0].Len())
		for i := range texts {
			texts[i] = format(in[0], i)
		}
		return []*array.Array{array.FromStrings(texts, in[0].Shape...)}, nil
	}, nil
}

func format(a *array.Array, i int) string {
	const digits = 8
	switch x := a.Float(i); {
	case a.DType.Is(array.Signed):
		return strconv.FormatInt(a.Int(i), 10)
	case !a.DType.Is(array.Float):
		return strconv.FormatUint(a.Bits(i), 10)
	case math.IsInf(x, 1):
		return "INF"
	case math.IsInf(x, -1):
		return "-INF"
	default:
		return strconv.FormatFloat(x, 'g', digits, 64)
	}
}

// Parse is a Cast of strings to real numbers or bools. Integers wrap around, and a fraction is cut off.
type Parse struct{ To array.DType }

// Kernel implements text.Op.
func (p Parse) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		y := array.New(array.Of(p.To, in[0].Shape...))
		for i, s := range in[0].Strings {
			if !parse(y, i, strings.TrimSpace(s)) {
				return nil, invalid("%.40q is not a number", s)
			}
		}
		return []*array.Array{y}, nil
	}, nil
}

func parse(y *array.Array, i int, s string) (ok bool) {
	if y.DType.Is(array.Integer) { // A float64 would round a large one.
		if n, err := strconv.ParseInt(s, 10, 64); err == nil {
			y.SetBits(i, uint64(n))
			return true
		}
		if n, err := strconv.ParseUint(s, 10, 64); err == nil {
			y.SetBits(i, n)
			return true
		}
	}
	x, err := strconv.ParseFloat(s, 64)
	if !y.DType.Is(array.Float) {
		x = math.Trunc(x)
	}
	y.SetFloat(i, x)
	return err == nil || errors.Is(err, strconv.ErrRange)
}
