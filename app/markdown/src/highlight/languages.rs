//! The languages that code blocks are coloured for.

use super::{Family, Language};

const BACKTICK_QUOTES: &[&str] = &["\"", "'", "`"];
const TRIPLE_QUOTES: &[&str] = &["\"\"\"", "'''", "\"", "'"];

const C_LIKE: Language = Language {
    names: "",
    keywords: "",
    line_comments: &["//"],
    block_comment: Some(("/*", "*/")),
    quotes: &["\"", "'"],
    family: Family::Program,
};

const HASH_COMMENTS: Language = Language { line_comments: &["#"], block_comment: None, ..C_LIKE };

pub(super) static ALL: &[Language] = &[
    Language {
        names: "rust rs",
        keywords: "as async await break const continue crate dyn else enum extern false fn for \
            if impl in let loop match mod move mut pub ref return self static struct \
            super trait true type unsafe use where while",
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        names: "javascript js jsx mjs cjs typescript ts tsx",
        keywords: "abstract as async await break case catch class const continue declare \
            default delete do else enum export extends false finally for from function \
            if implements import in instanceof interface keyof let new null of private \
            protected public readonly return satisfies static super switch this throw \
            true try type typeof undefined var void while yield",
        quotes: BACKTICK_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "python py",
        keywords: "False None True and as assert async await break case class continue def del \
            elif else except finally for from global if import in is lambda match \
            nonlocal not or pass raise return self try while with yield",
        quotes: TRIPLE_QUOTES,
        ..HASH_COMMENTS
    },
    Language {
        names: "go golang",
        keywords: "break case chan const continue default defer else fallthrough false for func \
            go goto if import interface map nil package range return select struct \
            switch true type var",
        quotes: BACKTICK_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "c h cpp c++ cc hpp objc objective-c",
        keywords: "#define #else #endif #if #ifdef #ifndef #import #include #pragma auto bool \
            break case catch char class const constexpr continue default delete do \
            double else enum extern false float for goto if inline int long namespace \
            new nullptr operator override private protected public return short signed \
            sizeof static struct switch template this throw true try typedef typename \
            union unsigned using virtual void volatile while",
        ..C_LIKE
    },
    Language {
        names: "java groovy",
        keywords: "abstract boolean break byte case catch char class continue def default do \
            double else enum extends false final finally float for if implements import \
            instanceof int interface long new null package private protected public \
            record return short static super switch synchronized this throw throws true \
            try var void volatile while",
        quotes: TRIPLE_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "csharp cs c#",
        keywords: "abstract as async await base bool break case catch class const continue \
            decimal default do double else enum false finally float for foreach get if \
            in int interface internal is long namespace new null object out override \
            private protected public readonly record ref return sealed set static string \
            struct switch this throw true try using var virtual void while yield",
        quotes: TRIPLE_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "kotlin kt kts",
        keywords: "as break by catch class companion continue data do else enum false finally \
            for fun if import in interface internal is null object open override package \
            private protected return sealed super suspend this throw true try val var \
            when while",
        quotes: TRIPLE_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "swift",
        keywords: "as async await break case catch class continue default defer do else enum \
            extension false for func guard if import in init is let nil private protocol \
            public return self some static struct switch throw throws true try var where \
            while",
        quotes: TRIPLE_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "scala",
        keywords: "case catch class def else enum extends false final finally for given if \
            implicit import lazy match new null object override package private sealed \
            then this throw trait true try type using val var while with yield",
        quotes: &["\"\"\"", "\""],
        ..C_LIKE
    },
    Language {
        names: "dart",
        keywords: "abstract as async await break case catch class const continue default do \
            else enum extends factory false final finally for if implements import in is \
            late new null required return static super switch this throw true try var \
            void while with",
        quotes: TRIPLE_QUOTES,
        ..C_LIKE
    },
    Language {
        names: "php",
        keywords: "abstract as break case catch class const continue default do echo else \
            elseif enum extends false final finally fn for foreach function if \
            implements interface match namespace new null private protected public \
            readonly require return static switch throw trait true try use while",
        line_comments: &["//", "#"],
        family: Family::Script,
        ..C_LIKE
    },
    Language {
        names: "ruby rb",
        keywords: "and begin break case class def do else elsif end ensure false for if in \
            module next nil not or raise require rescue return self super then true \
            unless until when while yield",
        ..HASH_COMMENTS
    },
    Language {
        names: "elixir ex exs",
        keywords: "alias and case cond def defmacro defmodule defp defstruct do else end false \
            fn for if import in nil not or raise receive require rescue true try unless \
            use when with",
        quotes: TRIPLE_QUOTES,
        ..HASH_COMMENTS
    },
    Language {
        names: "bash sh shell zsh console",
        keywords: "case cd do done echo elif else esac exit export fi for function if in local \
            read return set source sudo then unset until while",
        family: Family::Script,
        ..HASH_COMMENTS
    },
    Language {
        names: "powershell ps1 pwsh",
        keywords: "break catch continue do else elseif finally for foreach function if in param \
            return switch throw try while",
        block_comment: Some(("<#", "#>")),
        family: Family::Script,
        ..HASH_COMMENTS
    },
    Language {
        names: "dockerfile docker",
        keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL \
            USER VOLUME WORKDIR",
        family: Family::Script,
        ..HASH_COMMENTS
    },
    Language {
        names: "r",
        keywords: "FALSE Inf NA NULL NaN TRUE break else for function if in next repeat return \
            while",
        family: Family::Script,
        ..HASH_COMMENTS
    },
    Language {
        names: "lua",
        keywords: "and break do else elseif end false for function goto if in local nil not or \
            repeat return then true until while",
        line_comments: &["--"],
        block_comment: Some(("--[[", "]]")),
        ..C_LIKE
    },
    Language {
        names: "haskell hs elm",
        keywords: "case class data deriving do else if import in instance let module newtype of \
            qualified then type where",
        line_comments: &["--"],
        block_comment: Some(("{-", "-}")),
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        names: "sql postgresql postgres mysql sqlite",
        keywords: "add all alter and as asc begin between by case check column commit conflict \
            constraint create cross default delete desc distinct do drop else end exists \
            false foreign from full group having if in index inner insert into is join \
            key left like limit not null offset on or order outer over partition primary \
            references returning right rollback select set table then true union unique \
            update using values view when where with",
        line_comments: &["--"],
        family: Family::Query,
        ..C_LIKE
    },
    Language {
        names: "css scss less",
        keywords: "auto important inherit initial none unset",
        line_comments: &[],
        family: Family::Data,
        ..C_LIKE
    },
    Language {
        names: "json jsonc json5",
        keywords: "false null true",
        family: Family::Data,
        ..C_LIKE
    },
    Language {
        names: "yaml yml",
        keywords: "false null true",
        family: Family::Data,
        ..HASH_COMMENTS
    },
    Language {
        names: "toml ini conf env properties hcl terraform",
        keywords: "false true",
        quotes: TRIPLE_QUOTES,
        family: Family::Data,
        ..HASH_COMMENTS
    },
    Language {
        names: "html xml svg vue svelte",
        block_comment: Some(("<!--", "-->")),
        family: Family::Markup,
        ..C_LIKE
    },
    Language { names: "diff patch", family: Family::Diff, ..HASH_COMMENTS },
];
