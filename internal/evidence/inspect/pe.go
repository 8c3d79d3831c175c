package inspect

import (
	"cmp"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

const maxImports = 1000

func readPE(p *Program, r io.ReaderAt, head []byte) error {
	var header struct {
		Signature [4]byte
		pe.FileHeader
	}
	offset := int64(binary.LittleEndian.Uint32(head[0x3c:]))
	err := binary.Read(io.NewSectionReader(r, offset, p.Size), binary.LittleEndian, &header)
	if err != nil || string(header.Signature[:]) != "PE\x00\x00" {
		return err // any text can start with MZ
	}
	p.Format = formatPE
	p.OS = "windows"
	p.Library = header.Characteristics&pe.IMAGE_FILE_DLL != 0
	p.Archs = []string{cmp.Or(map[uint16]string{
		pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_I386: "386",
		pe.IMAGE_FILE_MACHINE_ARM64: "arm64", pe.IMAGE_FILE_MACHINE_ARMNT: "arm",
	}[header.Machine], fmt.Sprintf("machine%#x", header.Machine))}

	f, err := pe.NewFile(r)
	if err != nil {
		return err
	}
	var directories [16]pe.DataDirectory
	var subsystem uint16
	switch h := f.OptionalHeader.(type) {
	case *pe.OptionalHeader32:
		directories, subsystem = h.DataDirectory, h.Subsystem
	case *pe.OptionalHeader64:
		directories, subsystem = h.DataDirectory, h.Subsystem
	}
	isDotNet := directories[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].Size > 0
	if isDotNet || subsystem >= pe.IMAGE_SUBSYSTEM_EFI_APPLICATION {
		p.Format = "" // .NET assemblies and boot images use the format, but not for Windows
		return nil
	}
	p.GUI = subsystem == pe.IMAGE_SUBSYSTEM_WINDOWS_GUI
	for _, s := range f.Sections {
		if err := reaches(r, uint64(s.Offset)+uint64(s.Size)); err != nil {
			return err
		}
	}
	p.Libraries = imports(f, directories[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress)
	p.readGo(r)
	return nil
}

// imports lists the libraries in the import table, for which debug/pe has only a stub.
func imports(f *pe.File, table uint32) (names []string) {
	at := func(address uint32, size int) []byte {
		b := make([]byte, size)
		for _, s := range f.Sections {
			if address >= s.VirtualAddress && address-s.VirtualAddress < s.Size {
				_, _ = s.ReadAt(b, int64(address-s.VirtualAddress)) // what is missing is zero, as in memory
			}
		}
		return b
	}
	const entrySize, nameOffset = 20, 12
	for ; table != 0 && len(names) < maxImports; table += entrySize {
		name := binary.LittleEndian.Uint32(at(table+nameOffset, 4))
		if name == 0 {
			break
		}
		names = append(names, strings.ToLower(cString(at(name, 256))))
	}
	return names
}
