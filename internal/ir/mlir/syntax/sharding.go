package syntax

// Mesh is Shardy's attribute that lays devices out along named axes.
type Mesh struct {
	Axes  []string
	Sizes []int64
	// Devices lists them in row-major order. Empty means 0, 1, 2…
	Devices []int64
}

// Sharding is Shardy's attribute that says how a tensor is divided among the devices of a mesh.
type Sharding struct {
	Mesh Attr // a *Mesh, or the name of one
	// Dims lists the mesh's axes that divide each dimension, the major first. Parts of axes are left out: none is ever manual.
	Dims [][]string
	// Unreduced says that the tensor is the sum of what some devices hold.
	Unreduced bool
}
