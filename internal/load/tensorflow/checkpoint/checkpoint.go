// Package checkpoint reads TensorFlow's tensor bundles: an index, and shards of raw data.
// Only the tensors that are asked for are read, each straight into its own memory.
package checkpoint

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/store"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

const advice = "copy or export the model again"

// Reader is an open checkpoint. Its methods raise faults.
type Reader struct {
	fsys    fs.FS
	prefix  string
	shards  int32
	entries map[string][]byte
	opened  map[int32]*shard
	read    map[string]*array.Array
	store   store.Store
}

type shard struct {
	io.ReaderAt
	file fs.File
	name string
	size int64
	// unread bounds what is allocated, should entries claim the same bytes many times over.
	unread int64
}

// Open reads the index of the checkpoint whose files' names start with prefix.
func Open(fsys fs.FS, prefix string) *Reader {
	index, err := fs.ReadFile(fsys, prefix+".index")
	if err != nil {
		fault.Raise(fault.ErrInvalid, "the checkpoint's index cannot be read (%v); %s", err, advice)
	}
	r := &Reader{fsys: fsys, prefix: prefix, entries: readTable(index), opened: map[int32]*shard{}, read: map[string]*array.Array{}}
	var header pb.BundleHeader
	if proto.Unmarshal(r.entries[""], &header) != nil || header.GetNumShards() <= 0 {
		corrupt("corrupt: it has no header")
	}
	if header.GetEndianness() != 0 {
		fault.Raise(fault.ErrUnsupported, "the checkpoint was written on a big-endian machine")
	}
	r.shards = header.GetNumShards()
	return r
}

// Close closes the shards. The tensors that were read stay valid.
func (r *Reader) Close() {
	r.store.Close()
	for _, s := range r.opened {
		_ = s.file.Close() // it was only read
	}
}

// Read gives a tensor, or the part of it that spec describes in the form of RestoreV2's
// shape_and_slices. The result must not be modified.
func (r *Reader) Read(key, spec string) *array.Array {
	entry := r.entry(key, key)
	t := pb.TypeOf(entry.GetDtype(), entry.GetShape())
	if t.DType == array.String {
		if spec != "" || len(entry.GetSlices()) > 0 {
			fault.Raise(fault.ErrUnsupported, "the strings of %q are partitioned", key)
		}
		return r.strings(key, t)
	}
	wanted := parseBox(key, spec, t.Shape)
	if len(entry.GetSlices()) == 0 {
		return assemble(key, t.DType, wanted, []piece{{wholeBox(t.Shape), r.stored(key, key, t)}})
	}
	var pieces []piece
	for _, slice := range entry.GetSlices() {
		if b := sliceBox(key, slice, t.Shape); b.meet(wanted).len() > 0 {
			pieces = append(pieces, piece{b, r.stored(key, sliceKey(key, slice), array.Of(t.DType, b.size...))})
		}
	}
	return assemble(key, t.DType, wanted, pieces)
}

func (r *Reader) entry(name, key string) *pb.BundleEntry {
	data, found := r.entries[key]
	if !found {
		fault.Raise(fault.ErrInvalid, "the checkpoint lacks the tensor %q, so it belongs to another model; %s", name, advice)
	}
	entry := &pb.BundleEntry{}
	if proto.Unmarshal(data, entry) != nil {
		corrupt(fmt.Sprintf("corrupt: the entry of %q is malformed", name))
	}
	return entry
}

// stored reads the data under key, which is the tensor name or a slice of it.
func (r *Reader) stored(name, key string, t array.Type) *array.Array {
	if a := r.read[key]; a != nil && a.Equal(t) {
		return a
	}
	entry := r.entry(name, key)
	if entry.GetSize() != int64(t.Bytes()) {
		corrupt(fmt.Sprintf("corrupt: %q is %v, but has %d bytes at %d", name, t, entry.GetSize(), entry.GetOffset()))
	}
	s := r.claim(name, entry)
	a := r.store.Read(t, s.ReaderAt, entry.GetOffset())
	if a == nil {
		a = s.read(t, entry)
	}
	s.verify(name, a.Data, entry)
	if t.DType == array.Bool && t.Len() > 0 && slices.Max(a.Data) > 1 {
		fault.Raise(fault.ErrInvalid, "%s is corrupt: %q holds a value that is neither true nor false", s.name, name)
	}
	store.Evict(a.Data) // which the checksum has made resident
	r.read[key] = a
	return a
}

// claim gives the shard that holds an entry's bytes.
func (r *Reader) claim(name string, entry *pb.BundleEntry) *shard {
	if entry.GetOffset() < 0 {
		corrupt(fmt.Sprintf("corrupt: %q has %d bytes at %d", name, entry.GetSize(), entry.GetOffset()))
	}
	s := r.shard(entry.GetShardId())
	if entry.GetOffset() > s.size-entry.GetSize() {
		fault.Raise(fault.ErrInvalid, "%s is truncated: it has %d bytes, and %q lies past them; %s", s.name, s.size, name, advice)
	}
	s.unread -= entry.GetSize()
	if s.unread < 0 {
		corrupt("corrupt: its tensors overlap")
	}
	return s
}

func (s *shard) read(t array.Type, entry *pb.BundleEntry) *array.Array {
	a := array.New(t)
	if n, err := s.ReadAt(a.Data, entry.GetOffset()); n < len(a.Data) {
		fault.Raise(fault.ErrInvalid, "%s cannot be read: %v", s.name, err)
	}
	return a
}

func (s *shard) verify(name string, data []byte, entry *pb.BundleEntry) {
	if checksum(data) != entry.GetCrc32C() {
		fault.Raise(fault.ErrInvalid, "%s is corrupt: the checksum of %q does not match; %s", s.name, name, advice)
	}
}

func (r *Reader) shard(id int32) *shard {
	if s := r.opened[id]; s != nil {
		return s
	}
	name := fmt.Sprintf("%s.data-%05d-of-%05d", r.prefix, id, r.shards)
	s := &shard{name: path.Base(name)}
	var err error
	if s.file, err = r.fsys.Open(name); err == nil {
		r.opened[id] = s
		err = s.prepare()
	}
	if err != nil {
		fault.Raise(fault.ErrInvalid, "a shard of the checkpoint cannot be read (%v); %s", err, advice)
	}
	s.unread = s.size
	return s
}

func (s *shard) prepare() error {
	random, ok := s.file.(io.ReaderAt)
	if !ok { // as in a zip archive
		data, err := io.ReadAll(s.file)
		s.ReaderAt, s.size = bytes.NewReader(data), int64(len(data))
		return err
	}
	info, err := s.file.Stat()
	if err == nil {
		s.ReaderAt, s.size = random, info.Size()
	}
	return err
}
