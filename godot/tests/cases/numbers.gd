extends Case
## Random numbers, fixed-point numbers and trigonometry.


func test_a_seed_gives_the_values_that_it_does_in_rust() -> void:
	var rng := SamestepRng.seeded(42)
	equal([rng.next_u32(), rng.next_u32()], [220416376, 3423444713])
	equal([rng.stream(3).next_u32(), rng.range(1, 7)], [4261859995, 4])


func test_a_stream_does_not_depend_on_what_was_drawn() -> void:
	var rng := SamestepRng.seeded(-7)
	var first := rng.stream(1).next_u32()
	rng.next_u32()
	equal(rng.stream(1).next_u32(), first)
	check(rng.stream(2).next_u32() != first)


func test_draws_keep_to_their_ranges() -> void:
	var rng := SamestepRng.new()
	var rolls := {}
	for _draw in 200:
		rolls[rng.range(1, 7)] = true
		near(rng.range_float(2.0, 3.0), 2.5, 0.5)
		near(rng.range_fixed(0, 10), 4.5, 4.5)
	check(rolls.size() == 6 and rolls.has_all([1, 2, 3, 4, 5, 6]))
	check(rng.chance(1, 1) and not rng.chance(0, 1))
	equal([rng.range(5, 5), rng.choose([]), rng.choose(["only"])], [5, null, "only"])


func test_a_typed_array_is_shuffled_in_place() -> void:
	var cards: Array[int] = [1, 2, 3, 4, 5, 6, 7, 8]
	SamestepRng.seeded(1).shuffle(cards)
	check(cards != [1, 2, 3, 4, 5, 6, 7, 8])
	cards.sort()
	equal(cards, [1, 2, 3, 4, 5, 6, 7, 8])


func test_fixed_point_numbers_are_exact_and_saturate() -> void:
	var score := SamestepFixed.from_int(3) + SamestepFixed.ratio(1, 4)
	equal(SamestepFixed.to_text(SamestepFixed.mul(score, score)), "10.5625")
	equal(SamestepFixed.sqrt(SamestepFixed.from_text("10.5625")), score)
	equal([SamestepFixed.to_int(-score), SamestepFixed.to_float(score)], [-4, 3.25])
	equal(SamestepFixed.add(SamestepFixed.MAX, score), SamestepFixed.MAX)
	equal(SamestepFixed.div(-score, 0), SamestepFixed.MIN)
	equal(SamestepFixed.cos(SamestepFixed.PI), -SamestepFixed.ONE)
	equal([SamestepFixed.from_float(NAN), SamestepFixed.from_text("x")], [0, 0])
	expect_message("within ±2147483648", 2)


func test_fixed_point_vectors() -> void:
	var a := SamestepFixedVec3.from_vector3(Vector3(3, 4, 0))
	var b := SamestepFixedVec3.from_vector3(Vector3(0, 0, 2))
	equal(SamestepFixedVec3.length(a), SamestepFixed.from_int(5))
	equal(SamestepFixedVec3.to_vector3(SamestepFixedVec3.cross(a, b)), Vector3(8, -6, 0))
	equal(SamestepFixedVec3.normalized(b), PackedInt64Array([0, 0, SamestepFixed.ONE]))
	equal(SamestepFixedVec3.length([1, 2]), 0)
	expect_message("has 3 numbers, not 2")


func test_trigonometry_is_right_to_single_precision() -> void:
	for x in [0.1, 0.5, 0.9]:
		for function in ["sin", "cos", "tan", "asin", "acos", "atan", "exp"]:
			var exact := Expression.new()
			exact.parse("%s(%s)" % [function, x])
			near(ClassDB.class_call_static("SamestepTrig", function, x), exact.execute(), 3e-7)
		near(SamestepTrig.atan2(x, -1), atan2(x, -1), 3e-7)
		near(SamestepTrig.ln(x), log(x), 3e-7)
		near(SamestepTrig.pow(x, 2.5), pow(x, 2.5), 3e-7)
	near(SamestepTrig.rotation(Vector3(0, 2, 0), PI / 2) * Vector3.RIGHT, Vector3.FORWARD, 1e-6)
	equal(SamestepTrig.rotation(Vector3.ZERO, 1), Quaternion.IDENTITY)
