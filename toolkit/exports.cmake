# Lists what an executable exports, so that the libraries which it loads share its runtime: all that
# the shared runtime does, but for the standard library's templates. Patterns would do, but ld takes
# longer to match them than to link, and gold warns of each hidden symbol that they match.
execute_process(COMMAND ${nm} --dynamic --defined-only ${library} OUTPUT_VARIABLE table
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" names "${table}")
list(FILTER names EXCLUDE REGEX "^_Z[A-Z]*St")
list(TRANSFORM names REPLACE "\n" "")
list(JOIN names ";\n" lines)
file(WRITE ${list} "{\n${lines};\n};\n")
