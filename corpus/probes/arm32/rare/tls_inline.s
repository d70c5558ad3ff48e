@ TLS descriptors with the trampoline inline.
	.include "probe.inc"

	check arm, tls_inline
	shared_offset r4
	ldr r0, 2f
1:	.tlsdescseq described		@ TLS_DESCSEQ
	add r0, pc, r0
	.tlsdescseq described
	ldr r1, [r0, #4]
	.tlsdescseq described
	blx r1
	sub r0, r0, #4
	same r0, r4
	done
2:	.word described(tlsdesc) + (. - 1b)
