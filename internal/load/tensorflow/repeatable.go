package tensorflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// isRepeatable reports whether v, with all that it calls, neither has effects, other than checks, nor draws random numbers.
func (l *library) isRepeatable(v *vertex) bool {
	if v.frame != nil || v.holds != nil {
		members := v.holds
		if v.frame != nil {
			members = sorted(slices.Concat(v.frame.test.roots(), v.frame.trip.roots()))
		}
		return !slices.ContainsFunc(members, func(member *vertex) bool { return !l.isRepeatable(member) })
	}
	seen := map[string]bool{}
	for pending := []*pb.Node{{Op: v.GetOp(), Attr: v.GetAttr()}}; len(pending) > 0; pending = pending[1:] {
		op := pending[0].GetOp()
		if draws(op) || hasEffect(op) && op != "Assert" && !strings.HasPrefix(op, "CheckNumerics") {
			return false
		}
		for _, name := range callees(pending[0]) {
			if !seen[name] {
				seen[name], pending = true, append(pending, l.functions[name].GetNodeDef()...)
			}
		}
		l.spend(1)
	}
	return true
}

func draws(op string) bool {
	return !strings.HasPrefix(op, "Stateless") &&
		slices.ContainsFunc([]string{"Random", "Multinomial", "TruncatedNormal"}, func(word string) bool { return strings.Contains(op, word) })
}
