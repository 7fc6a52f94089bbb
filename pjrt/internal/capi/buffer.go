package capi

import (
	"unsafe"

	"github.com/weft/weft/internal/base/array"
)

var elementTypes = [...]int32{
	array.Bool: 1, array.Int8: 2, array.Int16: 3, array.Int32: 4, array.Int64: 5,
	array.Uint8: 6, array.Uint16: 7, array.Uint32: 8, array.Uint64: 9,
	array.Float16: 10, array.Float32: 11, array.Float64: 12, array.BFloat16: 13,
	array.Complex64: 14, array.Complex128: 15,
}

// addressOf is never null, which to a plugin means something other than an empty array.
func addressOf(data []byte) *byte {
	if len(data) == 0 {
		return new(byte)
	}
	return &data[0]
}

// Upload makes a buffer of a dense array. It has finished with data when it returns.
func (api *API) Upload(c Client, d Device, t array.Type, data []byte) (Buffer, error) {
	type arguments struct {
		client   Client
		data     *byte
		elements int32
		dims     span[int]
		_        span[int] // strides: none, for row-major order
		_        int32     // semantics: 0, so data is read during the call only
		device   uintptr
		_, _     uintptr // the memory and the layout: the defaults
		done     Event
		buffer   Buffer
	}
	args, err := call(api, clientBufferFromHost, arguments{
		client: c, data: addressOf(data), elements: elementTypes[t.DType], dims: spanOf(t.Shape), device: d.handle,
	})
	if err != nil {
		return 0, err
	}
	destroy(api, eventDestroy, args.done)
	return args.buffer, nil
}

// layout is an order of axes in memory, without tiles.
type layout struct {
	header
	tiled struct {
		header
		minorToMajor        span[int]
		tileDims, tileRanks uintptr
		tiles               int
	}
	_ int32 // the kind: 0, tiled
}

func rowMajor(rank int) *layout {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = rank - 1 - i
	}
	l := new(layout)
	l.size, l.tiled.size, l.tiled.minorToMajor = unsafe.Sizeof(*l), unsafe.Sizeof(l.tiled), spanOf(axes)
	return l
}

// Download starts to copy a buffer of this rank to data, in row-major order whichever the
// device prefers. data must be kept alive until the event.
func (api *API) Download(b Buffer, rank int, data []byte) (Event, error) {
	if len(data) == 0 {
		return 0, nil
	}
	type arguments struct {
		buffer Buffer
		layout *layout
		data   span[byte]
		done   Event
	}
	args, err := call(api, bufferToHost, arguments{buffer: b, layout: rowMajor(rank), data: spanOf(data)})
	return args.done, err
}

// Copy makes a buffer like b on another device.
func (api *API) Copy(b Buffer, to Device) (Buffer, error) {
	type arguments struct {
		source Buffer
		device uintptr
		result Buffer
	}
	args, err := call(api, bufferCopyToDevice, arguments{source: b, device: to.handle})
	return args.result, err
}

// DestroyBuffer frees b, once the work that was started on it has ended.
func (api *API) DestroyBuffer(b Buffer) { destroy(api, bufferDestroy, b) }
