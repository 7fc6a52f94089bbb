package syntax

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Mesh is Shardy's attribute that lays devices out along named axes.
type Mesh struct {
	Axes  []string
	Sizes []int64
	// Devices lists them in row-major order. Empty means 0, 1, 2…
	Devices []int64
}

// SetDevices takes the devices from a dense attribute, as StableHLO's own mesh has them.
func (m *Mesh) SetDevices(attr Attr) {
	ids, ok := attr.(*Dense)
	if !ok || ids.Data == nil || ids.Data.DType != array.Int64 {
		fault.Raise(fault.ErrInvalid, "the devices of a mesh are malformed")
	}
	m.Devices = array.View[int64](ids.Data)
}

// Sharding is Shardy's attribute that says how a tensor is divided among the devices of a mesh.
type Sharding struct {
	Mesh Attr // a *Mesh, or the name of one
	// Dims lists the mesh's axes that divide each dimension, the major first. Parts of axes are left out: none is ever manual.
	Dims [][]string
	// Unreduced says that the tensor is the sum of what some devices hold.
	Unreduced bool
}

// MeshGroups is StableHLO's attribute that gives replica groups as the devices which differ only along some axes of a mesh.
type MeshGroups struct {
	Mesh Attr // a *Mesh, or the name of one
	// Axes order the members of a group, the major first.
	Axes []string
	// Partial says that only a part of one of them is meant.
	Partial bool
}
