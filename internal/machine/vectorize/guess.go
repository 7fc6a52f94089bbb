package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// An index from data is wrapped if it is negative, tested and clamped, which is most of the work of a scalar loop.
// It is nearly always in range as it is. So scalar code tests for that in one branch, which the processor predicts.

// guess is that an atom is in range before it is wrapped and clamped, and so equals raw.
type guess struct {
	atom *kir.Atom
	raw  *kir.Node
	// gains is false if there is only a clamp to save, which costs no more than the test.
	gains bool
}

func guessFor(a *kir.Atom) guess {
	for g := (guess{atom: a, raw: a.Data}); ; {
		n := g.raw
		x := n.Args[0]
		switch {
		case keepsUpTo(n, a.Max):
			g.raw = x
		case n.Op == kir.Convert && x.Type == kir.I64:
			g.raw, g.gains = x, true
		case n.Op == kir.Select && x.Op == kir.Lt && x.Args[0] == n.Args[2] && isZero(x.Args[1]):
			g.raw, g.gains = n.Args[2], true
		default:
			return g
		}
	}
}

// keepsUpTo reports whether n gives its first operand if that is from 0 to most.
func keepsUpTo(n *kir.Node, most int) bool {
	bound := n.Args[1]
	if bound == nil || bound.Op != kir.Const || n.Type.IsFloat() {
		return false
	}
	return n.Op == kir.Max && bound.Int() <= 0 || (n.Op == kir.Min || n.Op == kir.MinU) && bound.Int() >= int64(most)
}

// rawInteger is the guess in an integer register. An I32 is not sign-extended.
func (e *Emitter) rawInteger(g guess) mir.Value {
	return e.Vec(mir.First, LaneOf(g.raw.Type), e.Eval(g.raw).Regs[0])
}

// areRight tests guesses.
func (e *Emitter) areRight(guesses ...guess) mir.Cond {
	if g := guesses[0]; len(guesses) == 1 {
		return e.Test(e.rawInteger(g), mir.Below, e.Int(g.atom.Steps()))
	}
	signs := e.Int(-1)
	for i, g := range guesses {
		x := e.rawInteger(g)
		below := e.Imm(mir.Add, x, -g.atom.Steps())
		if g.raw.Type == kir.I64 {
			below = e.Op(mir.And, below, e.Imm(mir.Xor, x, -1))
		}
		if i > 0 {
			below = e.Op(mir.And, signs, below)
		}
		signs = below
	}
	return e.Test(signs, mir.Less, e.Int(0))
}

// dataAtom is the value of an atom from data that is the same in all lanes.
func (e *Emitter) dataAtom(a *kir.Atom) mir.Value {
	if e.atoms[a.ID] != 0 {
		return e.atoms[a.ID]
	}
	g := guessFor(a)
	if !g.gains || !e.hasWhile || len(e.Nest.Vars) > 0 || e.across.Var != nil {
		return e.Integer(a.Data)
	}
	return e.If(e.areRight(g), func() []mir.Value { return []mir.Value{e.rawInteger(g)} }, func() (clamped []mir.Value) {
		e.Scope(func() { clamped = []mir.Value{e.Integer(a.Data)} })
		return clamped
	})[0]
}

// guesses lists those for which a nest should have a second version. It must be short, and have no loop or branch.
func (e *Emitter) guesses() (list []guess) {
	const mostNodes = 100
	n := e.Nest
	if len(n.Vars) > 0 || len(n.Live) > mostNodes || slices.ContainsFunc(n.Controls, n.Runs) {
		return nil
	}
	for _, a := range n.Atoms {
		if a.Data != nil && n.Used[a.Data.ID] && slices.ContainsFunc(n.Accesses, func(x kir.Access) bool { return x.Index.Scale(a) != 0 }) {
			list = append(list, guessFor(a))
		}
	}
	if !slices.ContainsFunc(list, func(g guess) bool { return g.gains }) {
		return nil
	}
	return list
}

// guessingStores emits the nest's stores twice: for when the guesses are right, and for any case.
func (e *Emitter) guessingStores(guesses []guess) {
	held := slices.DeleteFunc(slices.Clone(e.Nest.Stores), func(s kir.Store) bool { return e.held[s.Buffer] == nil })
	exchange := func(values []mir.Value) (old []mir.Value) {
		for i, s := range held {
			old = append(old, e.held[s.Buffer][s.Index.Const])
			if values != nil {
				e.held[s.Buffer][s.Index.Const] = values[i]
			}
		}
		return old
	}
	before := exchange(nil)
	version := func(assumed []guess) func() []mir.Value {
		return func() []mir.Value {
			e.Scope(func() {
				for _, g := range assumed {
					e.Bind(g.atom, e.rawInteger(g))
				}
				e.equals = e.consequences(assumed)
				e.stores(e.Nest.Stores)
				e.equals = nil
			})
			return exchange(before)
		}
	}
	exchange(e.If(e.areRight(guesses...), version(guesses), version(nil)))
}

// always and never stand for the Bools that guesses decide.
var always, never = &kir.Node{Op: kir.Const, Type: kir.Bool, Bits: 1}, &kir.Node{Op: kir.Const, Type: kir.Bool}

// consequences gives a simpler node for each that has one if the guesses are right.
func (e *Emitter) consequences(guesses []guess) map[*kir.Node]*kir.Node {
	most, equals := map[*kir.Node]int{}, map[*kir.Node]*kir.Node{}
	for _, g := range guesses {
		if old, found := most[g.raw]; !found || g.atom.Max < old {
			most[g.raw] = g.atom.Max
		}
	}
	bounds := func(n *kir.Node) (low, high int64, known bool) {
		if n.Op == kir.Const {
			return n.Int(), n.Int(), n.Type == kir.I32 || n.Type == kir.I64
		}
		limit, known := most[n]
		return 0, int64(limit), known
	}
	for _, n := range e.Nest.Live {
		args := n.Args
		for i, arg := range args {
			if simpler := equals[arg]; simpler != nil {
				args[i] = simpler
			}
		}
		x, y := args[0], args[1]
		switch limit, guessed := most[x]; {
		case guessed && keepsUpTo(n, limit):
			equals[n] = x
		case n.Op == kir.Select && x == always, n.Op == kir.And && x == always:
			equals[n] = y
		case n.Op == kir.Select && x == never:
			equals[n] = args[2]
		case n.Op == kir.And && y == always:
			equals[n] = x
		case n.Op == kir.Eq && guessed && x == y:
			equals[n] = always
		case n.Op == kir.Lt || n.Op == kir.Le:
			xLow, xHigh, xKnown := bounds(x)
			yLow, yHigh, yKnown := bounds(y)
			switch strict := n.Op == kir.Lt; {
			case !xKnown || !yKnown:
			case xHigh < yLow || xHigh == yLow && !strict:
				equals[n] = always
			case xLow > yHigh || xLow == yHigh && strict:
				equals[n] = never
			}
		}
	}
	return equals
}
