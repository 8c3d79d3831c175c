package inspect

import (
	"cmp"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Load commands that debug/macho has no name for.
const (
	loadReexport     macho.LoadCmd = 0x8000001f
	loadUpward       macho.LoadCmd = 0x80000023
	loadMinMacOS     macho.LoadCmd = 0x24
	loadBuildVersion macho.LoadCmd = 0x32
)

const maxCommandBytes = 1 << 20

func machOOrder(head []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if magic := order.Uint32(head); magic == macho.Magic32 || magic == macho.Magic64 {
			return order
		}
	}
	return nil
}

// isUniversal tells a universal program from a Java class, which has the same magic and then
// its version, 45 or more, in place of the number of architectures.
func isUniversal(head []byte) bool {
	return binary.BigEndian.Uint32(head)&^1 == macho.MagicFat && binary.BigEndian.Uint32(head[4:]) < 45
}

func readUniversal(p *Program, r io.ReaderAt, head []byte) error {
	wide := binary.BigEndian.Uint32(head) != macho.MagicFat
	table := io.NewSectionReader(r, 8, p.Size)
	var failure error
	for range binary.BigEndian.Uint32(head[4:]) {
		entry := make([]byte, 20, 32)
		if wide {
			entry = entry[:32]
		}
		if _, err := io.ReadFull(table, entry); err != nil {
			return err
		}
		offset := uint64(binary.BigEndian.Uint32(entry[8:]))
		if wide {
			offset = binary.BigEndian.Uint64(entry[8:])
		}
		slice := io.NewSectionReader(r, int64(offset), p.Size)
		sliceHead := make([]byte, headSize)
		_, err := io.ReadFull(slice, sliceHead)
		if err == nil && machOOrder(sliceHead) != nil { // or else a static library
			err = readMachO(p, slice, sliceHead)
		}
		failure = cmp.Or(failure, err)
	}
	slices.Sort(p.Archs)
	return failure
}

// readMachO walks the load commands itself, as debug/macho would load the whole symbol table.
func readMachO(p *Program, r io.ReaderAt, head []byte) error {
	order := machOOrder(head)
	kind := macho.Type(order.Uint32(head[12:]))
	if kind != macho.TypeExec && kind != macho.TypeDylib && kind != macho.TypeBundle {
		return nil
	}
	cpu := macho.Cpu(order.Uint32(head[4:]))
	p.Format, p.OS, p.Library = formatMachO, "darwin", kind != macho.TypeExec
	p.Archs = append(p.Archs, cmp.Or(map[macho.Cpu]string{
		macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64", macho.Cpu386: "386", macho.CpuArm: "arm",
		macho.CpuPpc: "ppc", macho.CpuPpc64: "ppc64",
	}[cpu], fmt.Sprintf("cpu%d", uint32(cpu))))

	start := uint32(28)
	if order.Uint32(head) == macho.Magic64 {
		start = 32
	}
	header := make([]byte, start+min(order.Uint32(head[20:]), maxCommandBytes))
	if _, err := r.ReadAt(header, 0); err != nil {
		return err
	}
	for rest := header[start:]; len(rest) >= 8; {
		size := order.Uint32(rest[4:])
		if size < 8 || uint64(size) > uint64(len(rest)) {
			return errors.New("bad load command")
		}
		command := rest[:size]
		switch kind := macho.LoadCmd(order.Uint32(command)); {
		case (kind == macho.LoadCmdDylib || kind == loadReexport || kind == loadUpward) && size > 24:
			p.Libraries = append(p.Libraries, cString(command[min(order.Uint32(command[8:]), size):]))
		case kind == macho.LoadCmdSegment64 && size >= 56:
			if err := reaches(r, order.Uint64(command[40:])+order.Uint64(command[48:])); err != nil {
				return err
			}
		case kind == loadMinMacOS && size >= 12:
			p.needsMacOS(order.Uint32(command[8:]))
		case kind == loadBuildVersion && size >= 16 && order.Uint32(command[8:]) == 1: // for the platform macOS
			p.needsMacOS(order.Uint32(command[12:]))
		case kind == macho.LoadCmdSymtab || kind == macho.LoadCmdDysymtab:
			order.PutUint32(command, 0) // hides it from readGo
		}
		rest = rest[size:]
	}
	p.readGo(patched{r, header})
	return nil
}

// needsMacOS records a floor for the architecture that was read last, as each has its own.
func (p *Program) needsMacOS(packed uint32) {
	p.needs("macOS on "+p.Archs[len(p.Archs)-1], fmt.Sprintf("%d.%d", packed>>16, packed>>8&0xff))
}

// patched is a file with other bytes at its start.
type patched struct {
	io.ReaderAt
	start []byte
}

func (r patched) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	if n > 0 && offset < int64(len(r.start)) {
		copy(p[:n], r.start[offset:])
	}
	return n, err
}
