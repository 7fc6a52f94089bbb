package bytecode

import "github.com/weft/weft/internal/ir/mlir/syntax"

// The codes of VHLO's attributes that give replica groups by a mesh.
const (
	groupAxisCode     = 22
	meshGroupsCode    = 23
	groupMeshAxisCode = 24
	groupMeshCode     = 25
)

type groupAxis struct {
	name    string
	partial bool
}

func (f *file) groupsAttr(code uint64, s *stream) syntax.Attr {
	switch code {
	case groupAxisCode:
		return groupAxis{as[string](s, f.attr(s)), s.varint() != 0}
	case meshGroupsCode:
		groups := &syntax.MeshGroups{Mesh: f.attr(s)}
		for _, attr := range as[syntax.List](s, f.attr(s)) {
			axis := as[groupAxis](s, attr)
			groups.Axes, groups.Partial = append(groups.Axes, axis.name), groups.Partial || axis.partial
		}
		return groups
	case groupMeshAxisCode:
		return meshAxis{as[string](s, f.attr(s)), s.signed()}
	default:
		m := new(syntax.Mesh)
		for _, attr := range as[syntax.List](s, f.attr(s)) {
			axis := as[meshAxis](s, attr)
			m.Axes, m.Sizes = append(m.Axes, axis.name), append(m.Sizes, axis.size)
		}
		if index, listed := s.flagged(); listed {
			m.SetDevices(f.attrAt(s, index))
		}
		return m
	}
}
