// Package libmpi calls the few functions of an MPI library that weft needs, without cgo. It knows
// the two binary interfaces in use: Open MPI's, and that of MPICH and its descendants.
//
// Everything here raises faults, and only one goroutine at a time may use it.
package libmpi

import (
	"bytes"
	"math"
	"regexp"
	"runtime"
	"unsafe"

	"github.com/weft/weft/internal/base/fault"
)

// Library is a loaded MPI.
type Library struct {
	// Name is that of its file, and Version the first line of what it says of itself.
	Name, Version string

	handle    uintptr
	functions map[string]uintptr
	constants
	status [64]byte
	finish chan struct{}
	ended  chan error
}

// constants differ between the interfaces. A handle is a pointer in one and an int in the other, and fits a word in both.
type constants struct {
	world, byteType, errorsReturn uintptr
	nobody                        int
}

var mpichFamily = regexp.MustCompile(`MPICH|MVAPICH|Intel\(R\) MPI`)

// Load finds a library, and does not initialise it yet.
func Load() *Library {
	keepSignals()
	l := &Library{functions: map[string]uintptr{}}
	l.handle, l.Name = find()
	version, length := make([]byte, 1<<14), new(int32)
	l.call("MPI_Get_library_version", uintptr(pointer(version)), uintptr(unsafe.Pointer(length)))
	l.Version = string(bytes.TrimSpace(version[:bytes.IndexAny(version, "\x00\n")]))
	switch world, err := lookup(l.handle, "ompi_mpi_comm_world"); {
	case err == nil:
		l.constants = constants{world, l.symbol("ompi_mpi_byte"), l.symbol("ompi_mpi_errors_return"), -2}
	case mpichFamily.Match(version):
		l.constants = constants{0x44000000, 0x4c00010d, 0x54000001, -1}
	default:
		fault.Raise(fault.ErrUnsupported, "%s is %q, which has neither Open MPI's interface nor MPICH's: %s", l.Name, l.Version, howToInstall)
	}
	return l
}

func (l *Library) symbol(name string) uintptr {
	if l.functions[name] == 0 {
		address, err := lookup(l.handle, name)
		if err != nil {
			fault.Raise(fault.ErrUnsupported, "%s is no library of MPI 3 or later, as it lacks %s: %s", l.Name, name, howToInstall)
		}
		l.functions[name] = address
	}
	return l.functions[name]
}

//go:uintptrescapes
func (l *Library) call(name string, args ...uintptr) {
	status := invoke(l.symbol(name), args...)
	if status == 0 {
		return
	}
	text, length := make([]byte, 1<<12), new(int32)
	invoke(l.symbol("MPI_Error_string"), uintptr(status), uintptr(pointer(text)), uintptr(unsafe.Pointer(length)))
	panic(&fault.Error{Kind: fault.ErrInternal, Op: name, Message: string(text[:*length])})
}

func pointer(data []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

// Start initialises the library, and returns a communicator of all ranks that is weft's alone.
func (l *Library) Start() *Comm {
	l.finish, l.ended = make(chan struct{}), make(chan error)
	go func() {
		runtime.LockOSThread() // MPI must end on the thread where it began
		err := l.initialise()
		l.ended <- err
		if err == nil {
			<-l.finish
			l.ended <- l.finalise()
		}
	}()
	if err := <-l.ended; err != nil {
		panic(err)
	}
	l.call("MPI_Comm_set_errhandler", l.world, l.errorsReturn)
	own := new(uintptr)
	l.call("MPI_Comm_dup", l.world, uintptr(unsafe.Pointer(own)))
	c := l.comm(*own)
	if n := launched(); n > 1 && c.Size == 1 {
		fault.Raise(fault.ErrInvalid, "%d ranks were launched, but %s (%s) finds itself alone: use the launcher that belongs to it, "+
			"give srun its --mpi option, or set %s to the launcher's library", n, l.Name, l.Version, Variable)
	}
	return c
}

func (l *Library) initialise() (err error) {
	defer fault.Catch(&err)
	const serialized = 2 // any thread may call, one at a time
	provided := new(int32)
	l.call("MPI_Init_thread", 0, 0, serialized, uintptr(unsafe.Pointer(provided)))
	if *provided < serialized {
		return fault.New(fault.ErrUnsupported, "%s was built without MPI_THREAD_SERIALIZED, which goroutines need", l.Name)
	}
	return nil
}

func (l *Library) finalise() (err error) {
	defer fault.Catch(&err)
	l.call("MPI_Finalize")
	return nil
}

// Finish ends the use of MPI by this process, for good.
func (l *Library) Finish() error {
	close(l.finish)
	return <-l.ended
}

// Comm is a communicator.
type Comm struct {
	Rank, Size int
	library    *Library
	handle     uintptr
}

func (l *Library) comm(handle uintptr) *Comm {
	rank, size := new(int32), new(int32)
	l.call("MPI_Comm_rank", handle, uintptr(unsafe.Pointer(rank)))
	l.call("MPI_Comm_size", handle, uintptr(unsafe.Pointer(size)))
	return &Comm{int(*rank), int(*size), l, handle}
}

// Split returns the communicator of the ranks that give the same colour, in the order of their keys.
func (c *Comm) Split(colour, key int) *Comm {
	part := new(uintptr)
	c.library.call("MPI_Comm_split", c.handle, uintptr(colour), uintptr(key), uintptr(unsafe.Pointer(part)))
	return c.library.comm(*part)
}

func count(size int) uintptr {
	if int64(size) > math.MaxInt32 {
		fault.Raise(fault.ErrLimit, "MPI passes less than 2 GiB from one rank to another at a time, not %d bytes: exchange the tensor in parts", size)
	}
	return uintptr(size)
}

// AllGather fills all with each rank's own.
func (c *Comm) AllGather(own, all []byte) {
	if n, l := count(len(own)), c.library; n > 0 {
		l.call("MPI_Allgather", uintptr(pointer(own)), n, l.byteType, uintptr(pointer(all)), n, l.byteType, c.handle)
	}
}

// AllToAll sends rank i part i of out, and gets part i of in from it.
func (c *Comm) AllToAll(out, in []byte) {
	if n, l := count(len(out)/c.Size), c.library; n > 0 {
		l.call("MPI_Alltoall", uintptr(pointer(out)), n, l.byteType, uintptr(pointer(in)), n, l.byteType, c.handle)
	}
}

// Broadcast overwrites data with the root's.
func (c *Comm) Broadcast(data []byte, root int) {
	if n, l := count(len(data)), c.library; n > 0 {
		l.call("MPI_Bcast", uintptr(pointer(data)), n, l.byteType, uintptr(root), c.handle)
	}
}

// SendReceive sends out to one rank and fills in from another. Either may be -1, for none.
func (c *Comm) SendReceive(out []byte, to int, in []byte, from int) {
	l := c.library
	peer := func(rank int) uintptr {
		if rank < 0 {
			rank = l.nobody
		}
		return uintptr(rank)
	}
	if n := count(len(out)); n > 0 {
		l.call("MPI_Sendrecv", uintptr(pointer(out)), n, l.byteType, peer(to), 0, uintptr(pointer(in)), n, l.byteType, peer(from), 0,
			c.handle, uintptr(unsafe.Pointer(&l.status)))
	}
}

// Ballot is an all-gather of one word from each rank, which can be left unfinished. The library then still uses its memory.
type Ballot struct {
	All     []uint64
	comm    *Comm
	own     uint64
	request uintptr
	done    int32
}

// NewBallot returns one that can be cast many times.
func (c *Comm) NewBallot() *Ballot { return &Ballot{All: make([]uint64, c.Size), comm: c} }

// Cast begins the all-gather.
func (b *Ballot) Cast(own uint64) {
	l := b.comm.library
	b.own = own
	l.call("MPI_Iallgather", uintptr(unsafe.Pointer(&b.own)), 8, l.byteType, uintptr(unsafe.Pointer(&b.All[0])), 8, l.byteType,
		b.comm.handle, uintptr(unsafe.Pointer(&b.request)))
}

// Done moves it on, and reports whether All is filled.
func (b *Ballot) Done() bool {
	l := b.comm.library
	l.call("MPI_Test", uintptr(unsafe.Pointer(&b.request)), uintptr(unsafe.Pointer(&b.done)), uintptr(unsafe.Pointer(&l.status)))
	return b.done != 0
}
