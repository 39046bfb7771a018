module kummer/test/circl

go 1.19

// The first release with the fix for CVE-2025-8556.
require github.com/cloudflare/circl v1.6.1

require (
	golang.org/x/crypto v0.11.1-0.20230711161743-2e82bdd1719d // indirect
	golang.org/x/sys v0.10.0 // indirect
)
