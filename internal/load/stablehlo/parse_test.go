package stablehlo

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	"github.com/weft/weft/internal/testing/expect"
)

// function puts body on line 2 of a function of %x and %n that returns %r.
func function(result, body string) string {
	return fmt.Sprintf("func.func @main(%%x: tensor<2xf32>, %%n: tensor<1xi32>) -> %s {\n%s\nreturn %%r : %[1]s\n}\n", result, body)
}

func constant(literal, typ string) string {
	return function(typ, "%r = stablehlo.constant "+literal+" : "+typ)
}

// callTree calls each of n functions fanOut times from the one before.
func callTree(n, fanOut int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "func.func private @f%d() {\n%sreturn\n}\n", i, strings.Repeat(fmt.Sprintf("call @f%d() : () -> ()\n", i+1), fanOut))
	}
	return fmt.Sprintf("%sfunc.func private @f%d() { return }\nfunc.func @main() { call @f0() : () -> ()\nreturn }", &text, n)
}

func TestRefusals(t *testing.T) {
	const pair = "tensor<2xf32>"
	invalid, unsupported, limit := fault.ErrInvalid, fault.ErrUnsupported, fault.ErrLimit
	for _, c := range []struct {
		source string
		kind   error
		want   string
	}{
		{"", invalid, "m: there is no function @main"},
		{"func.func @main() {", invalid, "m:1:20: expected an operation, but the file ends"},
		{"func.func @main()", invalid, "@main has no body"},
		{function(pair, "%r = stablehlo.add %x, %y : "+pair), invalid, "m:2:24: %y is not defined"},
		{function(pair, "%x = stablehlo.add %x, %x : "+pair), invalid, "m:2:1: %x is defined twice"},
		{function(pair, "%r = stablehlo.add %x : "+pair), invalid, "m:2:6: stablehlo.add: takes 2 operands, not 1"},
		{function(pair, "%r = stablehlo.add %x, %n : "+pair), invalid, "m:2:6: add: shapes differ"},
		{function(pair, "%r = stablehlo.slice %x [0:1] : (tensor<2xf32>) -> "+pair), invalid, "declared as (tensor<2xf32>), but are (tensor<1xf32>)"},
		{function(pair, `%r = "stablehlo.abs"(%n) : (tensor<2xf32>) -> `+pair), invalid, "operand 0 is declared as tensor<2xf32>, but is tensor<1xi32>"},
		{function(pair, `%r = "stablehlo.concatenate"(%x) : (tensor<2xf32>) -> `+pair), invalid, "the attribute dimension is missing"},
		{function(pair, "%r = call @main(%x, %n) : (tensor<2xf32>, tensor<1xi32>) -> "+pair), invalid, "m:2:6: func.call: @main is recursive"},
		{function(pair, "%r = call @other() : () -> "+pair), invalid, "@other is not defined"},
		{function(pair, "%r = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> "+pair), unsupported, "depends on the values of the inputs"},
		{function(pair, `%r = "vhlo.add_v9"(%x) : (tensor<2xf32>) -> `+pair), unsupported, "vhlo.add_v9"},
		{constant("dense<[1.0]>", pair), invalid, "has 1 elements, not 2"},
		{constant("dense<256>", "tensor<ui8>"), invalid, "m:2:31: 256 is no uint8"},
		{constant("dense<1.5>", "tensor<i32>"), invalid, "1.5 is no int32"},
		{constant(`dense<"0x0000">`, pair), invalid, "cannot have 2 bytes"},
		{constant("dense<[1.0]>", "tensor<200000000xf32>"), invalid, "too few elements"},
		{constant("dense<1.0>", "tensor<9999999999x9999999999xf32>"), limit, "larger than the limit"},
		{constant("dense_resource<__elided__>", pair), unsupported, "elided"},
		{constant("dense_resource<gone>", pair), unsupported, "the resource gone is not in the file"},
		{constant("dense<1.0>", "tensor<2xf8E5M2>"), unsupported, "the type f8E5M2 is not supported"},
		{"#a = " + strings.Repeat("[", 1000), limit, "nesting is deeper"},
		{strings.Repeat("module {", 1000), limit, "nesting is deeper"},
		{callTree(40, 2), limit, "with its calls inlined"},
		{callTree(2000, 1), limit, "nest deeper"},
		{"ML\xefR\x7fnext\x00", unsupported, "bytecode version 63"},
		{string(read("real.1.13.0.mlirbc")[:900]), invalid, "m: the bytecode is damaged"},
		{string(read("symbolic.jaxexport")[:900]), invalid, "binary"},
	} {
		if _, err := Parse("m", []byte(c.source)); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want %v with %q", err, c.kind, c.want)
		}
	}
}

func TestOneMessageListsAllThatIsUnsupported(t *testing.T) {
	_, err := Parse("m", []byte(function("tensor<2xf32>", `%a = other.op %x attributes {a = [1, 2]} {
		  other.inner
		} : tensor<2xf32>
		%b = stablehlo.custom_call @fancy(%a) : (tensor<2xf32>) -> tensor<2xf32>
		%c = "stablehlo.recv"() : () -> tensor<ui32>
		%r = stablehlo.abs %b : tensor<2xf32>`)))
	const want = `m: 3 operations are not supported:
  m:2:6: other.op: this operation is not supported
  m:5:8: stablehlo.custom_call: the target @fancy is not supported
  m:6:8: stablehlo.recv: this operation is not supported`
	if !errors.Is(err, fault.ErrUnsupported) || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestSplatsStaySmall(t *testing.T) {
	for _, literal := range []string{"dense<1.0>", `dense<"0x0000803F">`} {
		v := must(translate.ParseFunc(constant(literal, "tensor<20000x20000xf32>"))).Body.Results[0]
		if !v.Is(ir.Broadcast) || v.Splat().Float(0) != 1 {
			t.Errorf("%s became a %v", literal, v.Op.Kind)
		}
	}
}

func evaluate(t *testing.T, result, body string) []*array.Array {
	t.Helper()
	return run(t, must(translate.ParseFunc(function(result, body))), array.From([]float32{3, -5}, 2), array.From([]int32{1}, 1))
}

// These are ops that XLA does not run, with results worked out from the specification.
func TestOpsBeyondXLA(t *testing.T) {
	const square = "%m = stablehlo.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>\n"
	for _, c := range []struct {
		result, body string
		want         *array.Array
	}{
		{"tensor<i32>", square + `%r = stablehlo.unary_einsum %m, config = "ii->" : (tensor<2x2xi32>) -> tensor<i32>`, array.Scalar(array.Int32, 5)},
		{"tensor<2xi32>", square + `%r = stablehlo.einsum %m, %m, config = "...i,jk->..." : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2xi32>`,
			array.From([]int32{30, 70}, 2)},
		{"tensor<f32>", `%halves = stablehlo.constant dense<[2048.0, 1.0, 1.0, 1.0]> : tensor<4xf16>
			%zero = stablehlo.constant dense<0.0> : tensor<f16>
			%r = stablehlo.reduce(%halves init: %zero) across dimensions = [0] : (tensor<4xf16>, tensor<f16>) -> tensor<f32>
			reducer(%a: tensor<f32>, %b: tensor<f32>) {
				%sum = stablehlo.add %a, %b : tensor<f32>
				stablehlo.return %sum : tensor<f32>
			}`, array.Scalar(array.Float32, 2051)},
		{"tensor<i8>", `%b = stablehlo.constant dense<"0x83"> : tensor<8xi1>
			%r = stablehlo.bitcast_convert %b : (tensor<8xi1>) -> tensor<i8>`, array.Scalar(array.Int8, -125)},
		{"tensor<8xi1>", `%b = stablehlo.constant dense<6> : tensor<i8>
			%r = stablehlo.bitcast_convert %b : (tensor<i8>) -> tensor<8xi1>`, array.From([]bool{false, true, true, false, false, false, false, false}, 8)},
		{"tensor<?xf32>", `%one = stablehlo.constant dense<1> : tensor<1xi32>
			%end = stablehlo.add %n, %one : tensor<1xi32>
			%r = stablehlo.real_dynamic_slice %x, %n, %end, %one : (tensor<2xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>`,
			array.From([]float32{-5}, 1)},
		{"tensor<?xf32>", `%two = stablehlo.constant dense<2> : tensor<1xi32>
			%w:2 = stablehlo.while(%size = %two, %y = %x) : tensor<1xi32>, tensor<2xf32> cond {
				%go = stablehlo.constant dense<false> : tensor<i1>
				stablehlo.return %go : tensor<i1>
			} do {
				%z = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
				stablehlo.return %size, %z : tensor<1xi32>, tensor<?xf32>
			}
			%r = stablehlo.dynamic_iota %w#0, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>`, array.From([]float32{0, 1}, 2)},
	} {
		wantResults(t, evaluate(t, c.result, c.body), c.want)
	}
}

// The bounds are ten standard errors wide, since the op has no seed to fix.
func TestStatefulRandomNumbers(t *testing.T) {
	const n = 4000
	for _, c := range []struct {
		distribution, element, a, b string
		mean, variance              float64
	}{
		{"UNIFORM", "f32", "2.0", "5.0", 3.5, 0.75},
		{"UNIFORM", "i8", "-2", "2", -0.5, 1.25},
		{"NORMAL", "f64", "1.0", "0.5", 1, 0.25},
	} {
		result := fmt.Sprintf("tensor<%dx%s>", n, c.element)
		body := fmt.Sprintf(`%%a = stablehlo.constant dense<%s> : tensor<%[3]s>
			%%b = stablehlo.constant dense<%[2]s> : tensor<%[3]s>
			%%shape = stablehlo.constant dense<%d> : tensor<1xi64>
			%%r = stablehlo.rng %%a, %%b, %%shape, distribution = %s : (tensor<%[3]s>, tensor<%[3]s>, tensor<1xi64>) -> %[6]s`,
			c.a, c.b, c.element, n, c.distribution, result)
		draws := evaluate(t, result, body)[0]
		var mean, variance float64
		for i := range n {
			mean += draws.Float(i) / n
			variance += math.Pow(draws.Float(i)-c.mean, 2) / n
		}
		if !expect.Near(mean, c.mean, 10*math.Sqrt(c.variance/n)) || !expect.Near(variance/c.variance, 1, 10*math.Sqrt(2.0/n)) {
			t.Errorf("%s %s has mean %v and variance %v", c.distribution, c.element, mean, variance)
		}
		if slices.Equal(draws.Data, evaluate(t, result, body)[0].Data) {
			t.Errorf("%s %s repeats itself", c.distribution, c.element)
		}
	}
}

func TestStatusOfSingularMatrix(t *testing.T) {
	const call = `%%a = stablehlo.constant dense<[[1.0, 2.0], [2.0, 4.0]]> : tensor<2x2xf32>
		%%lu, %%pivots, %%r = stablehlo.custom_call @lapack_sgetrf_ffi(%%a) {
			operand_layouts = [dense<%s> : tensor<2xindex>],
			result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]
		} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>)`
	wantResults(t, evaluate(t, "tensor<i32>", fmt.Sprintf(call, "[0, 1]")), array.Scalar(array.Int32, 2))
	if _, err := translate.ParseFunc(function("tensor<i32>", fmt.Sprintf(call, "[1, 0]"))); !errors.Is(err, fault.ErrUnsupported) {
		t.Errorf("a row-major operand gave %v", err)
	}
}

// The printer leaves the commas around the empty list of indices.
func TestSlicesOfAScalar(t *testing.T) {
	got := evaluate(t, "tensor<i32>", `%zero = stablehlo.constant dense<0> : tensor<i32>
		%one = stablehlo.reshape %n : (tensor<1xi32>) -> tensor<i32>
		%put = stablehlo.dynamic_update_slice %zero, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
		%r = stablehlo.dynamic_slice %put, , sizes = [] : (tensor<i32>) -> tensor<i32>`)
	wantResults(t, got, array.Scalar(array.Int32, 1))
}

// The exponentials are those of C99's annex G, and the squares those of exact arithmetic. XLA gives the same.
func TestComplexNumbersAtTheirLimits(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, c := range []struct {
		op, z string
		want  complex64
	}{
		{"stablehlo.exponential", "0xFF800000, 0x7F800000", 0},
		{"stablehlo.exp2", "0xFF800000, 0xFF800000", 0},
		{"chlo.square", "3.0e38, 3.0e38", complex(0, inf)},
		{"chlo.square", "1.0e30, 0x7F800000", complex(-inf, inf)},
		{"chlo.square", "4097.0, 4096.0", complex(8193, 2*4097*4096)},
	} {
		const scalar = "tensor<complex<f32>>"
		body := fmt.Sprintf("%%z = stablehlo.constant dense<(%s)> : %s\n%%r = %q(%%z) : (%[2]s) -> %[2]s", c.z, scalar, c.op)
		if got := array.View[complex64](evaluate(t, scalar, body)[0])[0]; got != c.want {
			t.Errorf("%s of (%s) is %v, want %v", c.op, c.z, got, c.want)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for _, c := range [][2]string{
		{`%r = stablehlo.custom_call @xla_ffi_python_cpu_callback(%x) : (tensor<2xf32>) -> tensor<f32>`, "EQX_ON_ERROR=nan"},
		{`%r = stablehlo.custom_call @xla_ffi_partitioned_python_cpu_callback(%x) : (tensor<2xf32>) -> tensor<f32>`, "jax.debug.print"},
		{`%r = stablehlo.dot_general %x, %x, [%x], contracting_dims = [0] x [0] {block_scaling_config = #stablehlo.block_scaling_config<lhs = <scale_idx = 2>>}
			: (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<f32>`, "block scaling"},
	} {
		_, err := translate.ParseFunc(function("tensor<f32>", c[0]))
		if !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want a refusal that names %s", err, c[1])
		}
	}
}
