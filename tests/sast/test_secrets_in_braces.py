"""Secrets in Java, Go and TypeScript. Every secret here is made up, and put together at run time."""

import pytest

from idiomary.sast.secrets import mask
from tests.sast.test_secrets import PASSWORD, PRIVATE, RANDOM

# In each of these, § stands for the secret.
BOUND = {
    "java": [
        'private static final String DB_PASSWORD = "§";',
        'String password =\n    "§";',
        'String secret = "§"\n    + "§";',
        'char[] password = "§".toCharArray();',
        'String password = """\n§""";',
        'String password = isLocal ? "§" : "§";',
        'String password = System.getProperty("db", "§");',
        'properties.put("password", "§");',
        'source.setPassword("§");',
        'Client.builder()\n    .user("admin")\n    .password("§");',
        'DriverManager.getConnection(url, "admin", "§");',
        'new SecretKeySpec("§".getBytes(), "AES");',
        'if (password.equals("§") || "§".equals(password)) {}',
        "/** See {@link A#b}, or don't.\n * password: §\n */",
        "char quote = '\"'; String password = \"§\"; // it's set",
        '/* it\'s here */ String password = /* old */ "§";',
    ],
    "go": [
        'password := "§"',
        'var password string = "§"',
        "const apiKey = `§`",
        'var signingKey = []byte("§")',
        'user, password := "admin", "§"',
        'config := Config{User: "admin", Password: "§"}',
        'request.SetBasicAuth("admin", "§")',
        'request.Header.Set("Authorization", "Bearer §")',
        'os.Setenv("DB_PASSWORD", "§")',
        'flag.String("password", "§", "for the database")',
        'client.New(client.WithPassword("§"))',
        'sql.Open("mysql", "root:§@tcp(db:3306)/shop")',
        'root := `C:\\`\nbody := `{\n"password": "§"}`',
        "// password = §",
    ],
    "typescript": [
        "const password: string = '§';",
        "const apiKey = `§`;",
        "const secret = process.env.S || '§';",
        "connect(process.env.DB_PASSWORD ?? '§');",
        "class A { #id = 1; #password = '§' }",
        "if (password === '§' || '§' !== user.password) {}",
        "const url = `postgres://${user}:§@${host}/db`;",
        "const text = `${connect({ password: '§' })}`;",
        "const quotes = /[`'\"]/g; const password = '§';",
        "const a = `\\``; const password = '§';",
        "jwt.sign({ id }, '§');",
        "<Login password=\"§\" apiKey={'§'} />",
    ],
}
HARMLESS = {
    "java": [
        'String password = properties.getProperty("password");',
        'String key = "a.b";\nf("maple1234x");',
    ],
    "go": ['type A struct { Password string `json:"password,omitempty"` }', 'password := read()\n"text"'],
    "typescript": [
        "if (typeof apiKey === 'function') {}",
        "const password = method === 'sha256' ? a : b;",
        "switch (a) { case 'password':\n case 'admin': }",
        "<input type={hidden ? 'password' : 'text'} />",
        "const url = `postgres://${user}:${password}@${host}`;",
        "const headers = { Authorization: `Bearer ${token}` };",
        "interface A { password: string\n  kind: 'admin' }",
    ],
}


def cases(table):
    return [(lexer, code) for lexer, codes in table.items() for code in codes]


@pytest.mark.parametrize(("lexer", "code"), cases(BOUND))
def test_a_bound_secret_is_masked_and_nothing_else(lexer, code):
    for secret in (PASSWORD, RANDOM):
        assert mask(code.replace("§", secret), lexer) == code.replace("§", "REDACTED")


@pytest.mark.parametrize(("lexer", "code"), cases(HARMLESS))
def test_other_text_is_kept(lexer, code):
    assert mask(code, lexer) == code


@pytest.mark.parametrize(("lexer", "quote"), [("go", "`"), ("typescript", "`"), ("java", '"""')])
def test_a_private_key_is_masked_in_a_string_of_several_lines(lexer, quote):
    code = f"f({quote}\n-----BEGIN RSA {PRIVATE}\n§\n§\n-----END RSA {PRIVATE}{quote})"
    assert mask(code.replace("§", RANDOM * 2), lexer) == code.replace("§", "REDACTED")


def test_a_key_in_any_language_is_not_served(indexed):
    key = PASSWORD
    engine = indexed(
        {
            "A.java": f'class A {{ void a() {{ Db.options().password("{key}"); }} }}',
            "a.go": f'package a\nimport "db"\nfunc a() {{ db.Connect(db.Options{{Password: `{key}`}}) }}',
            "a.ts": f'import db from "db"; db.connect({{ password: `{key}` }});',
        }
    )
    for language, name in [("java", ".password"), ("go", "db.Connect"), ("typescript", "db.connect")]:
        code = engine.search(name, language=language).idioms[0].code
        assert "REDACTED" in code
        assert key not in code
