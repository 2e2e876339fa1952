package discover

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"syscall"
)

// The offsets in a struct linux_dirent64.
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

// readDir is readDirAnywhere without an allocation for every file, which would
// make a scan slower than find. It leaves whatever is unusual to that.
func readDir(dir string) ([]child, error) {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return readDirAnywhere(dir)
	}
	defer syscall.Close(fd)
	var (
		children []child
		buffer   [8192]byte
	)
	for {
		n, err := syscall.ReadDirent(fd, buffer[:])
		if err != nil {
			return readDirAnywhere(dir)
		}
		if n == 0 {
			return children, nil
		}
		for rest := buffer[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[direntLength:]):] {
			kind := fs.ModeIrregular
			switch rest[direntType] {
			case syscall.DT_UNKNOWN:
				return readDirAnywhere(dir)
			case syscall.DT_DIR:
				kind = fs.ModeDir
			case syscall.DT_REG:
				kind = 0
			}
			name, _, _ := bytes.Cut(rest[direntName:], []byte{0})
			if matters(name[0], kind) && string(name) != "." && string(name) != ".." {
				children = append(children, child{string(name), kind})
			}
		}
	}
}
