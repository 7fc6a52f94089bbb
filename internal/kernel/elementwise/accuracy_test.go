package elementwise_test

import (
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

var (
	referenceFile = flag.String("reference", "testdata/reference.gz", "the output of reference.py")
	sweepLength   = flag.Int("sweep", 10_000, "how many evenly spaced float32 bit patterns to try")
)

// limits holds the greatest error allowed, in ULP, of each function that is not exact.
var limits = map[ir.Kind]float64{
	ir.Sqrt: 0.501, ir.Rsqrt: 1.5, ir.Cbrt: 0.6, ir.Pow: 1,
	ir.Exp: 2, ir.Exp2: 2, ir.Expm1: 2, ir.Log: 2, ir.Log2: 2, ir.Log1p: 2, ir.Logistic: 4,
	ir.Sin: 2, ir.Cos: 2, ir.Tan: 4, ir.Asin: 3, ir.Acos: 2, ir.Atan: 2, ir.Atan2: 3,
	ir.Sinh: 2, ir.Cosh: 2, ir.Tanh: 4, ir.Asinh: 3, ir.Acosh: 3, ir.Atanh: 3,
	ir.Erf: 3, ir.Erfc: 4, ir.ErfInv: 4,
	ir.Lgamma: 8, ir.Digamma: 8, ir.BesselI1e: 8, ir.Zeta: 20, ir.Polygamma: 20,
}

// sample is a call whose true result is nearest + rest·ULP.
type sample struct {
	args          [2]float64
	nearest, rest float64
}

// ulp is the spacing of the floats of dtype d around x.
func ulp(d array.DType, x float64) float64 {
	format := formats[d]
	leastExponent := 2 - 1<<(format.ExponentBits-1)
	return math.Ldexp(1, max(math.Ilogb(x), leastExponent)-format.MantissaBits)
}

func (s sample) errorOf(d array.DType, got float64) float64 {
	switch {
	case math.IsNaN(got) && math.IsNaN(s.nearest), math.IsInf(got, 0) && got == s.nearest:
		return 0
	case math.IsNaN(got), math.IsNaN(s.nearest), math.IsInf(got, 0), math.IsInf(s.nearest, 0):
		return math.Inf(1)
	}
	inside := s.nearest
	if math.Signbit(s.rest) != math.Signbit(s.nearest) && s.rest != 0 { // the true result may lie below a power of two
		inside = math.Nextafter(inside, 0)
	}
	return math.Abs((got-s.nearest)/ulp(d, inside) - s.rest)
}

func readReference(t *testing.T) map[string][]sample {
	file, err := os.Open(*referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]sample{}
	for {
		var name, dtype string
		var s sample
		if _, err := fmt.Fscanln(text, &name, &dtype, &s.args[0], &s.args[1], &s.nearest, &s.rest); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		all[name+" "+dtype] = append(all[name+" "+dtype], s)
	}
}

// sweep samples a unary float32 function, with the interpreter's float64 as the truth.
func sweep(kind ir.Kind) []sample {
	xs := make([]float64, *sweepLength)
	stride := math.MaxUint32/uint32(len(xs)) | 1
	for i := range xs {
		xs[i] = float64(math.Float32frombits(uint32(i) * stride))
	}
	samples := make([]sample, len(xs))
	for i, y := range array.View[float64](operation{kind: kind}.interpret(array.From(xs, len(xs)))) {
		nearest := float64(float32(y))
		samples[i] = sample{[2]float64{xs[i]}, nearest, (y - nearest) / ulp(array.Float32, y)}
	}
	return samples
}

func worstError(kind ir.Kind, d array.DType, samples []sample) (worst float64, at sample) {
	args := make([]*array.Array, kind.Arity())
	for j := range args {
		args[j] = array.New(array.Of(d, len(samples)))
		for i, s := range samples {
			args[j].SetFloat(i, s.args[j])
		}
	}
	got := operation{kind: kind}.lower(d, args...)
	for i, s := range samples {
		if e := s.errorOf(d, got.Float(i)); e > worst {
			worst, at = e, s
		}
	}
	return worst, at
}

// TestAccuracy logs the table in docs/accuracy.md.
func TestAccuracy(t *testing.T) {
	reference := readReference(t)
	for _, kind := range ir.Kinds() {
		if limits[kind] == 0 {
			continue
		}
		row := fmt.Sprintf("| `%v` |", kind)
		for _, d := range []array.DType{array.Float32, array.Float64} {
			samples := reference[fmt.Sprint(kind, d)]
			if len(samples) == 0 {
				t.Fatalf("no reference values for %v of %v", kind, d)
			}
			if d == array.Float32 && kind.Arity() == 1 {
				samples = append(samples, sweep(kind)...)
			}
			worst, at := worstError(kind, d, samples)
			if worst > limits[kind] {
				t.Errorf("%v of %v %v is off by %.2f ULP, want at most %v", kind, d, at.args[:kind.Arity()], worst, limits[kind])
			}
			row += fmt.Sprintf(" %.2f |", worst)
		}
		t.Log(row)
	}
}
