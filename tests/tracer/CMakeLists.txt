lp_tests(USES lp_tracer lp_mfir)

# A program that links a sanitized library needs the sanitizers too.
target_compile_definitions(test_tracer_adoption PRIVATE
  LP_SANITIZERS="$<$<BOOL:${LONGPOLE_SANITIZE}>:-fsanitize=address$<COMMA>undefined>")
add_dependencies(test_tracer_adoption longpole longpole-unicorn longpole_shared microtracer)
