// Package pb holds the messages of TensorFlow's files, and decodes their types and tensors.
package pb

// This needs protoc, and protoc-gen-go from google.golang.org/protobuf/cmd. The path under which
// the file is registered is the whole one, since a second "tensorflow.proto" in a program is fatal.
//go:generate protoc -I ../../../.. --go_out=../../../.. --go_opt=paths=source_relative internal/load/tensorflow/pb/tensorflow.proto
