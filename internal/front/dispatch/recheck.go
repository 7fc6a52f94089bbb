package dispatch

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// mark stands for an op as it was traced. The op itself would not do, since
// its constant may borrow a slice that has changed since.
type mark struct {
	hash uint64
	pos  fault.Pos
}

var markSeed = maphash.MakeSeed()

// marksOf has a mark for each op of f and its callees, and for what each region gives.
func marksOf(f *ir.Func) (marks []mark) {
	callees := map[*ir.Func]int{}
	ids := func(values []*ir.Value) (list []int) {
		for _, v := range values {
			list = append(list, v.ID)
		}
		return list
	}
	add := func(pos fault.Pos, parts ...any) {
		marks = append(marks, mark{maphash.String(markSeed, fmt.Sprintln(parts...)), pos})
	}
	var visit func(r *ir.Region, owner fault.Pos)
	visit = func(r *ir.Region, owner fault.Pos) {
		for _, op := range r.Ops {
			var attr any = op.Attr
			switch a := op.Attr.(type) {
			case ir.Literal:
				attr = maphash.Bytes(markSeed, a.Array.Data)
			case *ir.Host:
				attr = a.Name
			case ir.ReplicateSpec: // It holds addresses. The results' shapes count the replicas.
				attr = nil
			case *ir.Func:
				if callees[a] == 0 {
					callees[a] = len(callees) + 1
					visit(a.Body, op.Pos)
				}
				attr = callees[a]
			}
			for _, inner := range op.Regions {
				visit(inner, op.Pos)
			}
			add(op.Pos, op.Kind, attr, ids(op.Args), ir.Types(op.Results))
		}
		add(owner, ids(r.Results))
	}
	visit(f.Body, fault.Pos{})
	return marks
}

// recheck traces the function again, and fails unless that gives the program that p was compiled from.
func (f *Func[In, Out]) recheck(in In, p *program[Out]) error {
	// A variable that the function makes for itself is another on each trace, with a later ID than this.
	older := variable.New(fault.Pos{}).ID()
	sameVariable := func(now, then variable.Slot) bool {
		return now.Captured == then.Captured || now.Captured != nil && now.Captured.ID() > older
	}
	again, err := f.trace(in, p.fixed, nil)
	if err != nil {
		return err
	}
	now, same := marksOf(again.traced), 0
	for same < min(len(now), len(p.marks)) && now[same].hash == p.marks[same].hash {
		same++
	}
	if same == len(now) && same == len(p.marks) && bytes.Equal(again.likeKey, p.likeKey) && slices.EqualFunc(again.slots, p.slots, sameVariable) {
		return nil
	}
	changed := fault.New(fault.ErrInvalid, "the function no longer traces to the program that was compiled: "+
		"a value that it captures has changed, so make that an argument or a Var")
	changed.Pos = trace.Caller()
	if i := slices.IndexFunc(now[same:], func(m mark) bool { return m.pos.File != "" }); i >= 0 {
		changed.Pos = now[same+i].pos
	}
	return changed
}
