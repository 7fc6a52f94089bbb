package bytecode

import "github.com/weft/weft/internal/ir/mlir/syntax"

// The codes of those of Shardy's attributes that a manual computation needs.
const (
	manualAxesCode         = 0
	meshAxisCode           = 1
	meshCode               = 2
	axisCode               = 4
	dimensionCode          = 5
	shardingCode           = 6
	shardingsCode          = 7
	unreducedShardingCode  = 15
	unreducedShardingsCode = 16
)

// shardyProperties is vhloProperties for Shardy's ops.
var shardyProperties = map[string]string{"sdy.mesh": "mesh sym_name", "sdy.manual_computation": "in_shardings manual_axes out_shardings"}

type meshAxis struct {
	name string
	size int64
}

func (f *file) shardyAttr(code uint64, s *stream) syntax.Attr {
	switch code {
	case manualAxesCode, shardingsCode, unreducedShardingsCode:
		return syntax.List(list(s, f.attr))
	case meshAxisCode:
		return meshAxis{f.string(s), s.signed()}
	case meshCode:
		m := new(syntax.Mesh)
		for _, axis := range attrsOf[meshAxis](f, s) {
			m.Axes, m.Sizes = append(m.Axes, axis.name), append(m.Sizes, axis.size)
		}
		m.Devices = list(s, (*stream).signed)
		return m
	case axisCode:
		name := f.string(s)
		if _, isPart := s.flagged(); isPart {
			return []string{}
		}
		return []string{name}
	case dimensionCode:
		axes := []string{}
		for _, axis := range attrsOf[[]string](f, s) {
			axes = append(axes, axis...)
		}
		return axes
	case shardingCode, unreducedShardingCode:
		sharding := &syntax.Sharding{Mesh: f.attr(s), Dims: attrsOf[[]string](f, s)}
		list(s, f.attr)
		if code == unreducedShardingCode {
			sharding.Unreduced = s.count() > 0
		}
		return sharding
	default:
		return syntax.Opaque{}
	}
}

func attrsOf[T any](f *file, s *stream) []T {
	return list(s, func(s *stream) T { return as[T](s, f.attr(s)) })
}

func as[T any](s *stream, attr syntax.Attr) T {
	part, ok := attr.(T)
	if !ok {
		s.fail("a sharding is malformed")
	}
	return part
}
