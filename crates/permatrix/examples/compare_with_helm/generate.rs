//! Templates from a grammar in which `@x` stands for any form of the kind `x`.

pub const VALUES: &str = r#"{s: "Hello wörld", e: "", t: true, f: false, i: 3, x: 1.5, big: 12345678,
  z: null, l: [b, a, 1, "", b], el: [], m: {k: v, n1: {a: 1, b: [true]}, e: ""}, em: {},
  text: "a: 1\nb:\n  - c\n"}"#;
pub const HELPERS: &str = r#"{{ define "show" }}<{{ . }}>{{ end }}
{{ define "lines" }}
  {{- toYaml . }}
{{ end }}"#;

const DEPTH: usize = 4;
/// One expression in so many is of any kind, whatever is wanted.
const MISTAKES: usize = 80;

/// A kind, its forms that end the recursion, and its other forms. Forms are separated by `;`.
const GRAMMAR: &[(char, &str, &str)] = &[
    (
        'T',
        "text; ;\n  ;{{ @a }};{{- @s -}};{{/* c */}};{{ $v }};{{ . }}",
        "@T@T;@T@T@T;{{ @a }};{{ @a }}\n;{{- @a }};{{ @a -}} ;{{ $v = @a }};\
         {{ if @a }}@T{{ end }};{{ if @b }}@T{{ else if @a }}@T{{ else }}@T{{ end }};\
         {{ with @a }}@T{{ else }}@T{{ end }};{{ with $v := @a }}@T{{ else with @a }}@T{{ end }};\
         {{ range @l }}@T{{ else }}@T{{ end }};{{ range $k, $v := @m }}{{ $k }}@T{{ end }};\
         {{ range $k, $v := @l }}{{ $k }}{{ if @b }}{{ break }}{{ end }}@T{{ end }};\
         {{ range @l }}{{ if @b }}{{ continue }}{{ end }}@T{{ end }};\
         {{ template `show` @a }};{{ $_ := set $.m @k @s }};{{ $_ := unset $.m @k }}",
    ),
    ('a', "@s;@i;@b;@l;@m;$.z;$.absent;$.x;$.big;1e3;-0.25;$v", ANY),
    ('k', "`k`;`n1`;`e`;`a`;`other`", "`k`;`n1`;(lower @k)"),
    ('n', "0;1;2;3;7", "1;2;5;(len @l)"),
    ('p', "`a`;`[a-z]+`;`^.`;`(l+)(o?)`;`\\s*`;`\\d|$`", "`\\b`;`(?i)h.*?l`;`[^,]*`"),
    (
        's',
        r#"$.s;$.e;$.text;"a,b";" x ";"1.20";"yes";"null";"fooBar_baz-2";"é\t\"<";"l\n\nm";"0x1f";"-7";"a: b #c";"~";"/a/../b.c""#,
        STRINGS,
    ),
    (
        'i',
        "0;1;-2;10;0x10;'a';(int $.i)",
        "(add @a @a);(sub @i @i);(mul @i @a);(div @i 3);(mod @i 4);(max @a @i);(min @i @a);\
         (int @a);(int64 @a);(atoi @s);(len @s);(len @l);(len @m);(add1 @a)",
    ),
    (
        'b',
        "true;false;$.t;$.f",
        "(not @a);(empty @a);(eq @s @s);(ne @i @i);(lt @s @s);(ge @i @i);(eq @s @s @s);(has @a @l);\
         (hasKey @m @k);(contains @s @s);(hasPrefix @s @s);(hasSuffix @s @s);(deepEqual @a @a);\
         (kindIs `string` @a);(regexMatch @p @s);(and @b @b);(or @b @b);(all @a @a);(any @a @a)",
    ),
    (
        'l',
        "$.l;$.el;(list);(list 1 `a`);(until 3)",
        "(list @a @a);(append @l @a);(prepend @l @a);(concat @l @l);(rest @l);(initial @l);\
         (reverse @l);(uniq @l);(without @l @a);(compact @l);(sortAlpha @l);(splitList @s @s);\
         (keys @m | sortAlpha);(toStrings @l);(pluck @k @m @m);(regexSplit @p @s -1);(chunk 2 @l);\
         (regexFindAll @p @s @i);(untilStep @n 9 2);(toJson @l | fromJsonArray);\
         (toYaml @l | fromYamlArray)",
    ),
    (
        'm',
        "(deepCopy $.m);(deepCopy $.em);(dict);(dict `k` 0 `a` (dict))",
        "(dict @k @a);(dict @s @a @k @a);(set @m @k @a);(unset @m @k);(pick @m @k @k);(omit @m @k);\
         (merge @m @m);(mergeOverwrite @m @m);(toJson @m | fromJson);(toYaml @m | fromYaml);\
         (fromYaml $.text)",
    ),
];

const ANY: &str = "@s;@s;@s;@i;@b;@l;@m;(default @a @a);(@a | default @a);(coalesce @a @a);\
    (ternary @a @a @b);(and @a @a);(or @a @a);(first @l);(last @l);(get @m @k);(index @m @k);\
    (dig @k @a @m);@m.k;(float64 @a);(addf @a 0.1);(mulf @i 1.5);(floor @a);(round @a 1)";

const STRINGS: &str = "(upper @s);(lower @s);(title @s);(trim @s);(trimAll @s @s);(trimPrefix @s @s);\
    (trimSuffix @s @s);(trunc @n @s);(substr 0 @n @s);(repeat @n @s);(replace @s @s @s);(nospace @s);\
    (snakecase @s);(kebabcase @s);(camelcase @s);(swapcase @s);(initials @s);(abbrev @n @s);\
    (wrap @n @s);(indent @n @s);(nindent @n @s);(quote @a);(squote @a @a);(cat @a @a);(toString @a);\
    (print @a @a);(println @a);(printf `%s-%v` @a @a);(printf `%d|%5.2f|%q` @i @a @s);\
    (printf `%-6v|%t|%x` @a @b @s);(join @s @l);(toYaml @a);(toJson @a);(toPrettyJson @a);\
    (toRawJson @a);(b64enc @s);(sha1sum @s);(kindOf @a);(typeOf @a);(base @s);(dir @s);(clean @s);\
    (regexFind @p @s);(regexReplaceAll @p @s `<$1>`);(urlquery @s);(html @s);(js @s);\
    (include `show` @a);(include `lines` @a);(tpl `{{ .k }}.` @m);(@s | upper | quote)";

/// SplitMix64, so that a seed means the same template everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % end as u64) as usize
    }

    fn form(&mut self, kind: char, depth: usize) -> &'static str {
        if "sibl".contains(kind) && self.below(MISTAKES) == 0 {
            return "@a";
        }
        let (_, leaves, others) = GRAMMAR.iter().find(|rule| rule.0 == kind).expect("a known kind");
        let forms = if depth == 0 || self.below(5) == 0 { leaves } else { others };
        let forms: Vec<&str> = forms.split(';').collect();
        forms[self.below(forms.len())]
    }

    fn expand(&mut self, form: &str, depth: usize) -> String {
        let mut parts = form.split('@');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (kind, rest) = part.split_at(1);
            let inner = self.form(char::from(kind.as_bytes()[0]), depth);
            let is_alias = inner.len() == 2 && inner.starts_with('@');
            text += &self.expand(inner, depth.saturating_sub(usize::from(!is_alias)));
            text += rest;
        }
        text
    }
}

pub fn template(seed: u64) -> String {
    Random(seed).expand("{{ $v := 1 }}@T{{ @a }}", DEPTH)
}
