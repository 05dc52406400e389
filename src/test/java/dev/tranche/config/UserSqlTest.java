package dev.tranche.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserSqlTest {
    private static UserSql parse(String sql) {
        return UserSql.parse(sql, Set.of("p"));
    }

    @Test
    void cutsAtParameters() {
        assertThat(parse("a >= :p and b < :p::date;").texts()).containsExactly("a >= ", " and b < ", "::date");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a = ':p;'",
                "\":p\" = 1",
                "a::p",
                "a /* :p; */",
                "$x$ :p ' $x$",
                "E'\\' :p'",
                "a[1:n]",
                "'it''s :p'",
                "a$b$ = 1"
            })
    void leavesTextCommentsAndCastsAlone(String sql) {
        assertThat(parse(sql).texts()).containsExactly(sql);
    }

    @Test
    void aLastCommentEndsItsLine() {
        assertThat(parse("a = 1 -- not :p").texts()).containsExactly("a = 1 -- not :p\n");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '~',
            value = {
                "a = 1; drop table t, only one statement",
                "a) or (b, no `(`",
                "a = 'x, closing '",
                "a > :q, no parameter `q`",
                "~ ~, empty"
            })
    void refuses(String sql, String words) {
        assertThatThrownBy(() -> parse(sql)).hasMessageContaining(words);
    }
}
