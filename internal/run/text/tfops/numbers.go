package tfops

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Format]("tf.AsString")
	text.Register[Number]("tf.StringToNumber")
}

// Format writes each element as C's printf does. A negative Width or Precision is absent.
type Format struct {
	Flag             string
	Width, Precision int
	Verb             string // for floats: f, e or g
}

// Kernel implements text.Op.
func (f Format) Kernel() (text.Kernel, error) {
	const widest = 1 << 12
	if !slices.Contains([]string{"", " ", "+", "-", "0", "#"}, f.Flag) || max(f.Width, f.Precision) > widest {
		return nil, fault.New(fault.ErrInvalid, "it cannot write with the fill %q, the width %d and the precision %d", f.Flag, f.Width, f.Precision)
	}
	f.Width = max(f.Width, 0)
	return kernel(func(in arrays) arrays {
		return stringsLike(in[0], func(i int) string { return f.element(in[0], i) })
	})
}

func (f Format) element(x *array.Array, i int) string {
	switch {
	case x.DType == array.String:
		if s := x.Strings[i]; f.Width > 0 && 0 <= f.Precision && f.Precision < len(s) {
			return f.pad(s[:f.Precision])
		}
		return f.pad(x.Strings[i])
	case x.DType == array.Bool:
		return strconv.FormatBool(x.Bits(i) != 0)
	case x.DType.Is(array.Signed) && f.Flag == "":
		return f.pad(strconv.FormatInt(x.Int(i), 10))
	case x.DType.Is(array.Signed):
		return fmt.Sprintf("%"+f.Flag+"*d", f.Width, x.Int(i))
	case x.DType.Is(array.Integer):
		return fmt.Sprintf("%"+strings.Trim(f.Flag, " +")+"*d", f.Width, x.Bits(i))
	case x.DType == array.Complex64 || x.DType == array.Complex128:
		return "(" + f.float(real(x.Complex(i))) + "," + f.float(imag(x.Complex(i))) + ")"
	default:
		return f.float(x.Float(i))
	}
}

func (f Format) float(x float64) string {
	sign := strings.Trim(f.Flag, "-0#")
	if math.Signbit(x) {
		sign = "-"
	}
	switch {
	case math.IsNaN(x):
		return f.pad(sign + "nan")
	case math.IsInf(x, 0):
		return f.pad(sign + "inf")
	case f.Precision < 0:
		f.Precision = 6
	}
	return fmt.Sprintf("%"+f.Flag+"*.*"+f.Verb, f.Width, f.Precision, x)
}

// pad counts bytes, where package fmt would count characters.
func (f Format) pad(s string) string {
	spaces := strings.Repeat(" ", max(f.Width-len(s), 0))
	if f.Flag == "-" {
		return s + spaces
	}
	return spaces + s
}

// Number reads a number from each string.
type Number struct{ DType array.DType }

// Kernel implements text.Op.
func (n Number) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		out := array.New(array.Of(n.DType, in[0].Shape...))
		for i, s := range in[0].Strings {
			SetNumber(out, i, s)
		}
		return arrays{out}
	})
}

// SetNumber reads element i of a from text, which may have spaces around it. It raises a fault if that is no such number.
func SetNumber(a *array.Array, i int, s string) {
	digits, bits := strings.Trim(s, spaces), 8*a.DType.Size()
	var err error
	switch {
	case a.DType.Is(array.Signed):
		var n int64
		n, err = strconv.ParseInt(digits, 10, bits)
		a.SetBits(i, uint64(n))
	case a.DType.Is(array.Integer):
		var n uint64
		n, err = strconv.ParseUint(digits, 10, bits)
		a.SetBits(i, n)
	default:
		if strings.ContainsAny(digits, "xX") && !strings.ContainsAny(digits, "pP") {
			digits += "p0" // Go requires the exponent of a hexadecimal float.
		}
		var x float64
		if x, err = strconv.ParseFloat(digits, bits); errors.Is(err, strconv.ErrRange) {
			err = nil // It is an infinity.
		}
		a.SetFloat(i, x)
	}
	require(err == nil && !strings.Contains(digits, "_"), "%.60q is not a number of type %v", s, a.DType)
}
