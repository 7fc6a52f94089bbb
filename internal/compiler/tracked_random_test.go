package compiler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/pass/autodiff"
	"github.com/weft/weft/internal/testing/irtest"
)

const trackedInputs = 3

// errUnfit ends a program that is too large for a test, or would have to be cut.
var errUnfit = errors.New("unfit for the test")

// trackedProgram is a random program of three open dimensions. It takes a vector of offsets, and then its inputs.
type trackedProgram struct {
	seed   uint64
	kind   trackedKind
	dims   [][]int // of each input, as an openProgram has them
	excess int     // unless negative, the program requires the third length to be the first and so much more

	history  []string
	variants map[string]*trackedVariant
}

type trackedKind struct {
	name   string
	first  uint64 // is added to the seeds
	count  int
	dtype  array.DType
	counts bool
	// transform, unless nil, is applied to the program, whose results are then scalars.
	transform func(f *ir.Func) *ir.Func
}

// trackedVariant is the program for some bounds and guards.
type trackedVariant struct {
	f           *ir.Func
	contract    *open.Contract
	whole       bool // it is transformed, and so takes its parameters at their bounds
	executables []*Executable
}

func newTrackedProgram(seed uint64, kind trackedKind) *trackedProgram {
	r := rand.New(rand.NewPCG(seed, 2))
	p := &trackedProgram{seed: seed, kind: kind, excess: r.IntN(8) - 6, variants: map[string]*trackedVariant{}}
	for i := range trackedInputs {
		dims := []int{len0 - i}
		for range r.IntN(3) {
			dims = append(dims, []int{len0, len1, 1, 2, 3, 5, 16}[r.IntN(7)])
		}
		p.dims = append(p.dims, dims)
	}
	return p
}

// trackedFront implements open.Front.
type trackedFront struct{ *ir.Builder }

func (trackedFront) Cause(reason string) open.Cause { return open.Cause{Reason: reason} }

func (trackedFront) Elements(x *ir.Value, _ bool) *array.Array {
	if x.Len() > 100 {
		return nil
	}
	return evaluated(x)
}

// evaluated gives the elements of a value that is computed from constants, and otherwise nil.
func evaluated(x *ir.Value) *array.Array {
	if x.Op == nil || x.Is(ir.Constant) {
		return x.Literal()
	}
	if len(x.Op.Regions) > 0 {
		return nil
	}
	var args arrays
	for _, arg := range x.Op.Args {
		if args = append(args, evaluated(arg)); args[len(args)-1] == nil {
			return nil
		}
	}
	return interp.Eval(x.Op, args)[x.Index]
}

func (f trackedFront) Check(ok *ir.Value, format string, _ ...any) {
	fail := &ir.Host{Name: "check", Role: ir.RoleModelCheck, Run: func(context.Context, arrays, arrays) error { return errors.New(format) }}
	f.If(ok, func() values { return nil }, func() values { return f.Emit(ir.HostCall, fail, nil) })
}

func (trackedFront) Demand(_ []open.Size, _ bool, reason string) { fault.Raise(errUnfit, "%s", reason) }

// trace builds the program for a table's symbols or, without one, for these very inputs.
func (p *trackedProgram) trace(inputs arrays, table *open.Table, shapes [][]open.Size) (_ *trackedVariant, err error) {
	defer fault.Catch(&err)
	b := ir.NewBuilder()
	g := &trackedGenerator{Builder: compose.On(b), Rand: rand.New(rand.NewPCG(p.seed, 3)), seed: p.seed, t: open.Of(b), counts: p.kind.counts}
	defer func() { p.history = g.history }()
	if table != nil {
		g.t = open.Track(b, table, trackedFront{b})
		g.t.Transformable = p.kind.transform != nil
	} else {
		g.known = ir.Each(ir.Axes(inputs[0].Len()), func(i int) int { return int(inputs[0].Int(i)) })
		shapes = ir.Each(inputs, func(a *array.Array) []open.Size { return open.Consts(a.Shape...) })
	}
	var params values
	for i, a := range inputs {
		params = append(params, b.Param(open.ParamType(a.DType, shapes[i])))
	}
	g.t.TakeSymbols()
	g.offsets = params[0]
	for i, param := range params[1:] {
		g.pool = append(g.pool, g.poisoned(g.t.Take(param, shapes[1+i])))
	}
	if p.excess >= 0 {
		g.pool = append(g.pool, g.small(g.Apply(ir.Add, g.longer(g.ranked(g.pool[0], 1), 0, p.excess), g.ranked(g.pool[2], 1))))
	}
	first := len(g.pool)
	for range g.between(1, 4) {
		g.pool = append(g.pool, g.draw(g.pick()))
	}
	results := g.pool[first:]
	if p.kind.transform != nil {
		results = ir.Each(results, func(x *ir.Value) *ir.Value {
			return g.Reduce(ir.Add, g.Mul(x, g.withIota(x, x.Rank()-1)), ir.Axes(x.Rank())...)
		})
	}
	results, contract := g.t.Return(results)
	return &trackedVariant{f: b.Finish("main", results...), contract: contract, whole: p.kind.transform != nil}, nil
}

func (p *trackedProgram) traceOpen(inputs arrays, args *open.Arguments) (v *trackedVariant, err error) {
	table := open.NewTable(args.Values, args.Bounds)
	err = table.Trace(func() (err error) {
		v, err = p.trace(inputs, table, args.Shapes(table))
		return err
	}, func(err error) bool { return errors.Is(err, errUnfit) })
	return v, err
}

// find gives the variant for a call, as dispatch would. One that an earlier call has left must be what this call would make.
func (p *trackedProgram) find(t *testing.T, inputs arrays, args *open.Arguments) (v *trackedVariant, reused bool, err error) {
	t.Helper()
	key := args.Key(nil)
	fresh, err := p.traceOpen(inputs, args)
	for failed := true; failed; key, failed = v.contract.Guards.Detour(key, args.Values) {
		if v, reused = p.variants[string(key)]; !reused {
			if err == nil {
				p.variants[string(key)] = fresh
			}
			return fresh, false, err
		}
	}
	if err != nil || printer.Print(fresh.f) != printer.Print(v.f) {
		t.Errorf("seed %d: the lengths %v pass the guards of a program that is not theirs (%v)", p.seed, args.Values, err)
	}
	return v, true, nil
}

func (p *trackedProgram) transformed(f *ir.Func) (_ *ir.Func, err error) {
	defer fault.Catch(&err)
	if p.kind.transform == nil {
		return f, nil
	}
	return p.kind.transform(f), nil
}

func (p *trackedProgram) compile(v *trackedVariant) error {
	ways := []Options{{}}
	if best, _ := isa.Best(); best == isa.AVX512 || best == isa.AVX512VNNI {
		ways = []Options{{Level: isa.AVX2, Threads: 1}, {allWide: true}}
	}
	f, err := p.transformed(v.f)
	for _, way := range ways[len(v.executables):] {
		var e *Executable
		if way.Backend = Native; err == nil {
			e, err = Compile(f, way)
		}
		if err != nil {
			return err
		}
		v.executables = append(v.executables, e)
	}
	return nil
}

// run calls a variant with each array against a guard page.
func (v *trackedVariant) run(t *testing.T, e *Executable, inputs arrays, args *open.Arguments) (arrays, error) {
	t.Helper()
	params := bytesOf(inputs)
	for i := range inputs {
		if e.Params[i].Len() > inputs[i].Len() && v.whole {
			params[i] = filled(e.Params[i], func(int) float64 { return math.NaN() }).Data
			copy(params[i], inputs[i].Data)
		}
	}
	if v.contract.TakesSymbols {
		params = append(params, args.Vector())
	}
	for i, data := range params {
		memory, free := guarded(t, len(data))
		defer free()
		params[i] = memory[:copy(memory, data)]
	}
	rooms := make(arrays, len(e.Results))
	for i, of := range e.Results {
		if i < len(v.contract.Results) && len(v.contract.Results[i].Shape) > 0 {
			of = v.contract.Results[i].Room(args.Values, nil)
		}
		data, free := guarded(t, of.Bytes())
		defer free()
		rooms[i] = &array.Array{Type: of, Data: data}
	}
	if err := e.Run(context.Background(), params, bytesOf(rooms)); err != nil {
		return nil, err
	}
	got := ir.Each(rooms, (*array.Array).Clone)
	if report := v.contract.Report; report.Len() > 0 {
		for i, result := range v.contract.Results {
			got[i] = result.Trim(got[i], args.Values, report.Values(got[len(got)-1]))
		}
		got = got[:len(got)-1]
	}
	return got, nil
}

// call compares the open program with the interpreter on the static one. Either both fail or neither does.
func (p *trackedProgram) call(t *testing.T, r *rand.Rand, lengths []int) (compared, reused bool, _ error) {
	t.Helper()
	inputs := arrays{filled(array.Of(array.Int64, 3), func(int) float64 { return float64([]int{0, 1, 2, 3, -1, -3, 7, 15, 40}[r.IntN(9)]) })}
	var args open.Arguments
	args.Add(inputs[0].Type, open.Axes{})
	for _, dims := range p.dims {
		inputs = append(inputs, small(r.Uint64(), p.kind.dtype, sized(dims, lengths)...))
		args.Add(inputs[len(inputs)-1].Type, open.Axes{Names: ir.Each(dims, func(dim int) string { return map[int]string{len0: "a", len1: "b", len2: "c"}[dim] })})
	}
	var want arrays
	static, refusal := p.trace(inputs, nil, nil)
	if refusal == nil {
		f, err := p.transformed(static.f)
		if err != nil {
			return false, false, nil //nolint:nilerr // Some ops have no derivative.
		}
		want, refusal = interp.Run(context.Background(), f, inputs)
	}
	v, reused, err := p.find(t, inputs, &args)
	if errors.Is(err, errUnfit) || errors.Is(refusal, errUnfit) {
		return false, false, nil
	}
	if err == nil {
		err = p.compile(v)
	}
	for way := 0; err == nil && way < len(v.executables); way++ {
		// A call with NaNs leaves them in the working memory.
		_, _ = v.run(t, v.executables[way], append(inputs[:1:1], ir.Each(inputs[1:], func(a *array.Array) *array.Array {
			return filled(a.Type, func(int) float64 { return math.NaN() })
		})...), &args)
		var got arrays
		if got, err = v.run(t, v.executables[way], inputs, &args); err == nil && refusal == nil {
			for i := len(v.contract.Results); i < len(got); i++ { // A derivative has the type of its parameter, which may be a longer vector.
				got[i] = &array.Array{Type: want[i].Type, Data: got[i].Data[:want[i].Bytes()]}
			}
			if err := irtest.Compare(got, want); err != nil {
				return true, reused, fmt.Errorf("%w (way %d, offsets %v)", err, way, inputs[0])
			}
		}
	}
	if (err == nil) != (refusal == nil) || errors.Is(err, fault.ErrInternal) {
		return false, reused, fmt.Errorf("the error is %w, want %w (offsets %v)", err, refusal, inputs[0])
	}
	return err == nil, reused, nil
}

// trials lists lengths that mostly have the same bounds, from the greatest down so that a call meets what longer ones have left.
func (p *trackedProgram) trials(r *rand.Rand) (trials [][]int) {
	bounds := ir.Each(ir.Axes(3), func(int) int { return []int{16, 16, 16, 32}[r.IntN(4)] })
	for trial := range 7 {
		lengths := ir.Each(bounds, func(bound int) int {
			switch {
			case trial == 0:
				return bound
			case trial == 6:
				return []int{0, 1, 2, bound + 1, bound + 1}[r.IntN(5)]
			case bound > 16:
				return []int{17, 19, 24, 31, 32}[r.IntN(5)]
			}
			return []int{2, 3, 5, 7, 8, 9, 11, 13, 15, 16}[r.IntN(10)]
		})
		if p.excess >= 0 && trial != 5 {
			lengths[2] = lengths[0] + p.excess
		}
		trials = append(trials, lengths)
	}
	return trials
}

// slopes gives f's results, which are scalars, and then the derivatives of their sum.
func slopes(f *ir.Func) *ir.Func {
	wrt := ir.Each(f.Body.Params, func(x *ir.Value) bool { return x.DType.Is(array.Float) })
	forward, backward := autodiff.Reverse(f, wrt, ir.Repeat(true, len(f.Body.Results)), autodiff.Options{})
	b := ir.NewBuilder()
	params := b.Params(ir.Types(f.Body.Params))
	all := b.Emit(ir.Call, forward, params)
	results, residuals := all[:len(f.Body.Results)], all[len(f.Body.Results):]
	ones := ir.Each(results, func(y *ir.Value) *ir.Value { return b.Full(y.Type, 1) })
	return b.Finish("slopes", slices.Concat(results, b.Emit(ir.Call, backward, slices.Concat(params, residuals, ones)))...)
}

// overBothSigns maps f over its floats and their negations.
func overBothSigns(f *ir.Func) *ir.Func {
	b := ir.NewBuilder()
	args, mapped := b.Params(ir.Types(f.Body.Params)), make([]bool, len(f.Body.Params))
	args = ir.Each(ir.Axes(len(args)), func(i int) *ir.Value {
		x := args[i]
		switch mapped[i] = x.DType != array.Int32; { // The lanes share the given symbols.
		case x.DType.Is(array.Float):
			return b.Stack(values{x, b.Apply(ir.Neg, x)})
		case mapped[i]:
			return b.Stack(values{x, x})
		default:
			return x
		}
	})
	return b.Finish("both", b.Emit(ir.Call, irtest.Mapped(f, mapped, 2), args)...)
}

func TestTrackedProgramsAgreeWithInterpreter(t *testing.T) {
	needNative(t)
	for _, kind := range []trackedKind{
		{name: "given", count: 32, dtype: array.Float32},
		{name: "computed", first: 1 << 20, count: 32, dtype: array.Float32, counts: true},
		{name: "derivative", first: 2 << 20, count: 8, dtype: array.Float64, counts: true, transform: slopes},
		{name: "mapped", first: 3<<20 + 8, count: 8, dtype: array.Float64, counts: true, transform: overBothSigns},
	} {
		t.Run(kind.name, func(t *testing.T) {
			var calls, comparisons, reuses, failures int
			for seed := *firstSeed; seed < *firstSeed+uint64(kind.count**scale) && failures < 12; seed++ {
				p, r := newTrackedProgram(kind.first+seed, kind), rand.New(rand.NewPCG(seed, 4))
				for _, lengths := range p.trials(r) {
					compared, reused, err := p.call(t, r, lengths)
					calls, comparisons, reuses = calls+1, comparisons+count(compared), reuses+count(compared && reused)
					if err != nil {
						t.Errorf("seed %d, %q of %v, with lengths %v: %v", seed, p.history, p.dims, lengths, err)
						failures++
						break
					}
				}
				for _, v := range p.variants {
					if *only {
						fmt.Println(v.contract.Pins, printer.Print(v.f))
					}
					for _, e := range v.executables {
						e.Close()
					}
				}
				if *only {
					return
				}
			}
			t.Logf("of %d calls, %d gave results, and %d of those reused a program", calls, comparisons, reuses)
			if comparisons < calls*2/3 || reuses < comparisons/3 {
				t.Error("that is too few")
			}
		})
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
