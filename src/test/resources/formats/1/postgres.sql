CREATE TABLE public.g (
    k integer
);
CREATE TABLE public.g_err (
    "ora_err_number$" character varying(10),
    "ora_err_mesg$" text,
    "ora_err_rowid$" character varying(100),
    "ora_err_optyp$" character varying(2),
    "ora_err_tag$" character varying(2000),
    "err$$$_audit_run_id" bigint,
    "err$$$_audit_detail_id" bigint,
    "err$$$_error_id" character varying(30),
    "err$$$_error_reason" character varying(2000),
    "err$$$_severity" bigint,
    "err$$$_operator_name" character varying(250),
    "err$$$_error_object_name" character varying(250),
    "err$$$_id" character varying(50) NOT NULL,
    "err$$$_logged_at" timestamp(6) without time zone,
    "err$$$_origin" character varying(1000),
    "err$$$_status" character varying(20),
    k text
);
CREATE TABLE public.t (
    d date,
    n numeric
);
CREATE TABLE public.tranche_loads (
    receipt character varying(64) NOT NULL,
    format_version bigint,
    target_table character varying(600),
    job_name character varying(250),
    run_id bigint,
    loaded_at timestamp(6) without time zone,
    file_name character varying(1000),
    file_bytes bigint,
    file_sha256 character varying(64),
    rows_read bigint
);
INSERT INTO public.g VALUES (1);
INSERT INTO public.g_err VALUES (NULL, 'k: is not a number', NULL, 'I', 'load', 2, 1, 'conversion', 'k: is not a number', 1, 'load', 'k', 'e2f6qm1n-1', '2027-01-02 10:14:26.31', 'a.csv:3', 'open', 'two');
INSERT INTO public.t VALUES ('2025-01-01', 1);
INSERT INTO public.t VALUES ('2025-01-01', 2);
INSERT INTO public.t VALUES ('2025-01-01', 'NaN');
INSERT INTO public.tranche_loads VALUES ('9e5c30356f21b9f47cbe369d305457186896d6bf52a4a4ddbee19247aa2fc173', 1, 'public.g', 'load', 2, '2027-01-02 10:14:26.218', 'a.csv', 8, '26227e496943f6edba534fb7ee08880301507fa8b4ca96ac0c496dc0aa655423', 2);
INSERT INTO public.tranche_loads VALUES ('7212fef10afc3f55e877103b724b6fb8b8299a9fde918aec7f5930d8c3c50485', 1, 'public.g', 'load', 2, '2027-01-02 10:14:26.209', NULL, NULL, NULL, 2);
ALTER TABLE ONLY public.g_err
    ADD CONSTRAINT g_err_pkey PRIMARY KEY ("err$$$_id");
ALTER TABLE ONLY public.tranche_loads
    ADD CONSTRAINT tranche_loads_pkey PRIMARY KEY (receipt);
