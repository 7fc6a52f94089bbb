package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// A load that strides across lanes is slow. If a loop moves it along memory, 16
// bytes are loaded for each lane and transposed in registers, to serve several steps.
const (
	blockBytes = 16
	// mostBlockedNodes is the largest nest whose body is worth writing out for each step of a block.
	mostBlockedNodes = 80
	// transposedCost is that of one register of 32-bit lanes that is loaded so.
	transposedCost = 6
)

// transposable lists the loads that a loop over v, with that many steps, can serve so. They have one size.
func (e *Emitter) transposable(v *kir.Atom, steps int) []*kir.Node {
	if e.across.Var == nil || e.isGuarding() || len(e.Nest.Live) > mostBlockedNodes {
		return nil
	}
	var loads []*kir.Node
	for _, n := range e.Nest.Live {
		if n.Op != kir.Load || n.Index.Scale(v) != 1 || e.written[n.Buffer] {
			continue
		}
		size, stride := e.Nest.Buffers[n.Buffer].Size, n.Index.Scale(e.across.Var)
		fits := size >= 4 && steps*size >= blockBytes && e.lanes*size >= blockBytes && stride < 1<<24
		if e.isBound(n.Index, v) && fits && stride > 1 && (loads == nil || loads[0].Type.Bits() == 8*size) {
			loads = append(loads, n)
		}
	}
	return loads
}

// isTransposable estimates whether transposable will list a load, if lanes run along v.
func (a *Analysis) isTransposable(n *kir.Node, v *kir.Atom) bool {
	if v == nil || n.Op != kir.Load || a.Nest.Controls != nil || len(a.Nest.Live) > mostBlockedNodes || a.written[n.Buffer] {
		return false
	}
	size := a.Nest.Buffers[n.Buffer].Size
	return size >= 4 && n.Index.Scale(v) > 1 && v.Steps()*size >= blockBytes &&
		slices.ContainsFunc(a.Nest.Vars, func(u *kir.Atom) bool { return n.Index.Scale(u) == 1 && u.Steps()*size >= blockBytes })
}

// overBlocks runs a span of v in whole blocks, and returns the span of the steps that are left.
func (e *Emitter) overBlocks(v *kir.Atom, span mir.Span, loads []*kir.Node, init []mir.Value, body Step) (mir.Span, []mir.Value) {
	steps := blockBytes / e.Nest.Buffers[loads[0].Buffer].Size
	exact := v.Limit == nil && span.Trips%steps == 0 && v.Steps()%steps == 0
	blocks := mir.Span{From: span.From, To: span.To, Step: steps, Trips: span.Trips / steps, NotEmpty: exact}
	rest := mir.Span{From: span.To, To: span.To, Step: 1}
	if !exact {
		count := e.Imm(mir.And, e.Imm(mir.Max, e.Op(mir.Sub, span.To, span.From), 0), -steps)
		blocks.To = e.Op(mir.Add, span.From, count)
		rest.From, rest.Trips = blocks.To, steps-1
	}
	return rest, e.For(blocks, init, func(first mir.Value, state []mir.Value) []mir.Value {
		columns := make([][]Value, len(loads))
		e.Scope(func() {
			e.Bind(v, first)
			for i, n := range loads {
				columns[i] = e.loadBlock(n)
			}
		})
		for step := range steps {
			e.Scope(func() {
				e.Bind(v, e.Imm(mir.Add, first, step))
				for i, n := range loads {
					e.Supply(n, e.cleared(n.Type, columns[i][step]))
				}
				state = body(state)
			})
		}
		return state
	})
}

// loadBlock gives a load's value for each step of a block.
func (e *Emitter) loadBlock(n *kir.Node) []Value {
	size := e.Nest.Buffers[n.Buffer].Size
	steps, wide := blockBytes/size, size == 8
	at, stride := e.Address(n.Buffer, n.Index), n.Index.Scale(e.across.Var)*size
	columns := slices.Repeat([]Value{{Wide: wide}}, steps)
	for r := range e.registers(wide) {
		rows := make([]mir.Value, steps)
		for i := range rows {
			in := mir.Instr{Op: mir.VLoadBlocks, Imm: int64(steps * stride)}
			if lanes := e.lanesIn(r, wide); i >= lanes {
				rows[i] = rows[0]
				continue
			} else if lanes < e.perRegister(wide) {
				in.Count = uint8(arith.CeilDiv(lanes-i, steps))
			}
			rows[i] = e.Read(in, at.Plus((r*e.perRegister(wide)+i)*stride))
		}
		zip := func(lane mir.Lane, x, y mir.Value) []mir.Value {
			return []mir.Value{e.VecImm(mir.VZip, lane, 0, x, y), e.VecImm(mir.VZip, lane, 1, x, y)}
		}
		if wide {
			rows = zip(mir.F64, rows[0], rows[1])
		} else {
			upper, lower := zip(mir.F32, rows[0], rows[1]), zip(mir.F32, rows[2], rows[3])
			rows = slices.Concat(zip(mir.F64, upper[0], lower[0]), zip(mir.F64, upper[1], lower[1]))
		}
		for step, register := range rows {
			columns[step].Regs = append(columns[step].Regs, register)
		}
	}
	return columns
}
