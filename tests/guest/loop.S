// loop [ANYTHING...]: executes exactly 2 x 10,000,000 x argc + 6 instructions in user space.
	.text
	.global	_start
_start:
	ldr	x0, [sp]
	ldr	x1, =10000000
	mul	x0, x0, x1
1:	subs	x0, x0, #1
	b.ne	1b
	mov	x0, #0
	mov	x8, #93		// exit
	svc	#0
