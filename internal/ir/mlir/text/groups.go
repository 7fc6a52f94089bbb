package text

import "github.com/weft/weft/internal/ir/mlir/syntax"

// meshGroups reads <mesh = @name, axes = [#stablehlo.axis_ref<name = "a">, …]>.
func (p *parser) meshGroups() *syntax.MeshGroups {
	groups := new(syntax.MeshGroups)
	p.fields(map[string]func(){
		"mesh": func() { groups.Mesh = p.groupMesh() },
		"axes": func() {
			p.list("[", "]", func() {
				if p.peek() == '"' {
					groups.Axes = append(groups.Axes, p.quoted())
					return
				}
				p.fields(map[string]func(){
					"name":          func() { groups.Axes = append(groups.Axes, p.quoted()) },
					"sub_axis_info": func() { p.skip(); p.integer(); groups.Partial = true },
				})
			})
		},
	})
	return groups
}

// groupMesh reads a mesh's name, Shardy's mesh, or #stablehlo.mesh<axes=[<name = "a", size = 2>, …], device_ids=dense<…>>.
func (p *parser) groupMesh() syntax.Attr {
	if !p.sees("#stablehlo.mesh") {
		return p.attr()
	}
	m := new(syntax.Mesh)
	p.fields(map[string]func(){
		"device_ids": func() { m.SetDevices(p.attr()) },
		"axes": func() {
			p.list("[", "]", func() {
				name, size := "", int64(0)
				p.fields(map[string]func(){"name": func() { name = p.quoted() }, "size": func() { size = p.integer() }})
				m.Axes, m.Sizes = append(m.Axes, name), append(m.Sizes, size)
			})
		},
	})
	return m
}

// fields reads <key = value, …>, which may follow the attribute's name, with a reader for each key.
func (p *parser) fields(readers map[string]func()) {
	if p.peek() == '#' {
		p.name('#')
	}
	p.list("<", ">", func() {
		pos, key := p.pos(), p.word()
		if readers[key] == nil {
			failAt(pos, "the field %s is not known", key)
		}
		p.expect("=")
		readers[key]()
	})
}
